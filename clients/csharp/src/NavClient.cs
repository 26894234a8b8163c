using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>A client. One serves every room of a process, from any number of threads.</summary>
    public sealed partial class NavClient : IDisposable
    {
        private const int RetryMs = 25;

        private readonly Dictionary<uint, Channel> _channels = new();
        private readonly Dictionary<string, Room> _rooms = new();
        private readonly Timer _ticker;
        private Task _lastPosted = Task.CompletedTask; // so that events keep their order on the thread pool
        private bool _isInOutage, _isDisposed;

        private NavClient(NavOptions options)
        {
            Options = options;
            lock (Gate) ChannelOf("");
            _ticker = new Timer(_ => Tick(), null, options.Silence / 4, options.Silence / 4);
        }

        /// <summary>A connection was lost, and none was lost already.</summary>
        public event Action<NavException>? Disconnected;

        /// <summary>Every connection is back.</summary>
        public event Action? Reconnected;

        /// <summary>Background work or an event's handler failed, other than by an outage.</summary>
        public event Action<Exception>? Faulted;

        public bool IsConnected
        {
            get
            {
                lock (Gate) return !_isDisposed && !_isInOutage;
            }
        }

        /// <summary>The one lock on the client, its connections, its rooms and their paths.</summary>
        internal object Gate { get; } = new();

        internal NavOptions Options { get; }

        internal uint CallTimeoutMs => (uint)Math.Ceiling(Options.CallTimeout.TotalMilliseconds);

        /// <summary>Connects to a daemon, and stays connected until it is disposed of.</summary>
        public static Task<NavClient> ConnectAsync(string address, CancellationToken cancel = default) =>
            ConnectAsync(new NavOptions { Address = address }, cancel);

        /// <inheritdoc cref="ConnectAsync(string, CancellationToken)"/>
        public static async Task<NavClient> ConnectAsync(NavOptions? options = null, CancellationToken cancel = default)
        {
            var client = new NavClient((options ?? new NavOptions()).CheckedCopy());
            try
            {
                await client.WaitForDaemonAsync(cancel).ConfigureAwait(false);
                return client;
            }
            catch
            {
                client.Dispose();
                throw;
            }
        }

        /// <summary>Calls any method, once. During an outage it fails with "unavailable".</summary>
        public Task<TReply> CallAsync<TReply>(Request<TReply> request, CancellationToken cancel = default)
            where TReply : ApiMessage, new() =>
            Send(new Call<TReply>(request) { TimeoutMs = CallTimeoutMs }, request.Key, cancel);

        /// <summary>Passes on a grid's events until the grid is gone, which is the result.</summary>
        public Task<Event> StreamEventsAsync(string grid, Action<Event> onEvent, CancellationToken cancel = default) =>
            Send(new Call<Event>(new StreamEventsRequest { Grid = grid }) { Pushed = each => Raise(() => onEvent(each)) }, grid, cancel);

        /// <summary>Makes a room that starts as a copy of a level, replacing any grid of that name.</summary>
        public Task<Room> CloneAsync(string source, string name, double ttlSeconds = 60, CancellationToken cancel = default) =>
            CreateAsync(new PutGridRequest { Grid = name, CloneOf = source, TtlSeconds = ttlSeconds }, cancel);

        /// <summary>Makes a room by a PutGrid, ImportGrid or RestoreGrid request.</summary>
        public async Task<Room> CreateAsync(Request<Grid> request, CancellationToken cancel = default)
        {
            // A clone of one of our rooms must be on the daemon that has that room.
            string key, source = (request as PutGridRequest)?.CloneOf ?? "";
            lock (Gate) key = KeyOf(_rooms.ContainsKey(source) ? source : request.Key);
            var info = await Send(new Call<Grid>(request) { TimeoutMs = CallTimeoutMs }, key, cancel).ConfigureAwait(false);
            lock (Gate)
            {
                if (_isDisposed) throw Closed();
                if (_rooms.TryGetValue(info.Name, out var replaced)) replaced.Release();
                return _rooms[info.Name] = new Room(this, ChannelOf(key), key, info);
            }
        }

        /// <summary>A room on a grid that exists.</summary>
        public Task<Room> OpenAsync(string name, CancellationToken cancel = default)
        {
            lock (Gate)
            {
                if (_rooms.TryGetValue(name, out var room)) return Task.FromResult(room);
            }
            return CreateAsync(new GetGridRequest { Grid = name }, cancel);
        }

        /// <summary>Releases every room and hangs up. Unanswered calls fail, and grids are not deleted.</summary>
        public void Dispose()
        {
            lock (Gate)
            {
                _isDisposed = true;
                _ticker.Dispose();
                foreach (var room in _rooms.Values.ToList()) room.Release();
                foreach (var channel in _channels.Values) channel.Close();
            }
        }

        internal static NavException Closed() => new("unavailable", "the client is closed");

        internal void Forget(Room room) => _rooms.Remove(room.Name);

        /// <summary>Runs the game's own code, away from the lock.</summary>
        internal void Raise(Action handler) => Post(() =>
        {
            try
            {
                handler();
            }
            catch (Exception error)
            {
                Report(error);
            }
        });

        /// <summary>Runs on the game's context, if it has one, and otherwise at once.</summary>
        internal Task RunOnContext(Action action)
        {
            if (Options.Context == null)
            {
                action();
                return Task.CompletedTask;
            }
            var done = new TaskCompletionSource<bool>(TaskCreationOptions.RunContinuationsAsynchronously);
            Raise(() =>
            {
                try
                {
                    action();
                }
                finally
                {
                    done.SetResult(true);
                }
            });
            return done.Task;
        }

        internal void Report(Exception error)
        {
            if (error is NavException { IsOutage: true }) return;
            Post(() => (Faulted ?? Console.Error.WriteLine)(error));
        }

        /// <summary>The game hears of one outage, from the first connection lost to the last one back.</summary>
        internal void NoteOutage(NavException? reason)
        {
            bool wasInOutage = _isInOutage;
            _isInOutage = _channels.Values.Any(channel => channel.IsLost);
            if (_isInOutage && !wasInOutage) Raise(() => Disconnected?.Invoke(reason!));
            if (wasInOutage && !_isInOutage) Raise(() => Reconnected?.Invoke());
        }

        private static uint Crc32(string text)
        {
            uint crc = uint.MaxValue;
            foreach (byte each in Encoding.UTF8.GetBytes(text))
            {
                crc ^= each;
                for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
            }
            return ~crc;
        }

        private void Post(Action action)
        {
            lock (Gate)
            {
                if (Options.Context != null) Options.Context.Post(_ => action(), null);
                else _lastPosted = _lastPosted.ContinueWith(_ => action(), TaskScheduler.Default);
            }
        }

        private string KeyOf(string name) => _rooms.TryGetValue(name, out var room) ? room.Key : name;

        /// <summary>The proxy computes the same slot, so any key of a slot can stand for the others.</summary>
        private Channel ChannelOf(string key)
        {
            uint slot = Options.IsWebSocket && !_isDisposed ? Crc32(key) % (uint)Options.Connections : 0;
            return _channels.TryGetValue(slot, out var channel) ? channel : _channels[slot] = new Channel(this, key);
        }

        private Task<TReply> Send<TReply>(Call<TReply> call, string name, CancellationToken cancel)
            where TReply : ApiMessage, new()
        {
            lock (Gate)
            {
                call.CancelOn(Gate, cancel);
                ChannelOf(KeyOf(name)).Send(call);
            }
            return call.Task;
        }

        private async Task WaitForDaemonAsync(CancellationToken cancel)
        {
            using var giveUp = cancel.Register(Dispose);
            for (var clock = Stopwatch.StartNew(); ; await Task.Delay(RetryMs, cancel).ConfigureAwait(false))
            {
                try
                {
                    await GetInfoAsync(null, CancellationToken.None).ConfigureAwait(false);
                    return;
                }
                catch (NavException error) when (error.IsOutage && (clock.Elapsed < Options.Wait || cancel.IsCancellationRequested))
                {
                    // The channel is trying again by itself.
                }
            }
        }

        /// <summary>A slot that opens again is routed afresh, which is how a daemon that has returned gets rooms.</summary>
        private void Tick()
        {
            lock (Gate)
            {
                foreach (var (slot, channel) in _channels.ToList())
                {
                    channel.Tick();
                    if (slot == 0 || !channel.IsUnused) continue;
                    channel.Close();
                    _channels.Remove(slot);
                    NoteOutage(null);
                }
            }
        }
    }
}
