using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>Keeps a connection for one slot of keys, through outages. Callers hold the client's lock.</summary>
    internal sealed class Channel
    {
        private const int FirstDelayMs = 25, LongestDelayMs = 2000, TicksUntilUnused = 4;

        private readonly NavClient _client;
        private readonly string _key;
        private readonly Random _jitter = new();
        private int _failures, _unusedTicks;
        private bool _hasBeenUp, _isClosed;

        public Channel(NavClient client, string key)
        {
            _client = client;
            _key = key;
            Connection = Open();
            _ = Task.Run(StayConnectedAsync);
        }

        /// <summary>The latest attempt. Once that has ended, it fails every call.</summary>
        public Connection Connection { get; private set; }

        public HashSet<RoomLink> Rooms { get; } = new();

        public bool IsUp { get; private set; }

        /// <summary>Whether it was up, and is not now.</summary>
        public bool IsLost => _hasBeenUp && !IsUp;

        public bool IsUnused => _unusedTicks >= TicksUntilUnused;

        public void Send(Call call)
        {
            _unusedTicks = 0;
            Connection.Send(call);
        }

        public void Tick()
        {
            _unusedTicks = Rooms.Count > 0 || Connection.Pending.Any() ? 0 : _unusedTicks + 1;
            Connection.Tick();
            foreach (var room in Rooms) room.Subscribe();
        }

        public void Close()
        {
            _isClosed = true;
            Connection.Dispose();
        }

        private Connection Open()
        {
            var connection = new Connection(_client.Gate, _client.Options, _key);
            connection.Send(new Call<Info>(new GetInfoRequest()) { IsBackground = true, Replied = _ => OnUp() });
            return connection;
        }

        private void OnUp()
        {
            _failures = 0;
            IsUp = _hasBeenUp = true;
            _client.NoteOutage(null);
        }

        /// <summary>Returns how long to wait. That doubles, with jitter so that clients do not all return together.</summary>
        private TimeSpan OnDown()
        {
            IsUp = false;
            _client.NoteOutage(Connection.EndReason);
            double ms = Math.Min(FirstDelayMs * Math.Pow(2, _failures++), LongestDelayMs);
            return TimeSpan.FromMilliseconds(ms * (1 + _jitter.NextDouble()) / 2);
        }

        private async Task StayConnectedAsync()
        {
            while (true)
            {
                await Connection.RunAsync().ConfigureAwait(false);
                TimeSpan delay;
                lock (_client.Gate)
                {
                    if (_isClosed) return;
                    delay = OnDown();
                }
                await Task.Delay(delay).ConfigureAwait(false);
                lock (_client.Gate)
                {
                    if (_isClosed) return;
                    Reopen();
                }
            }
        }

        private void Reopen()
        {
            try
            {
                Connection = Open();
            }
            catch (Exception error)
            {
                // Such as when no descriptor is free. The connection that has ended stands in for this attempt.
                _client.Report(error);
            }
            foreach (var room in Rooms) room.Subscribe();
        }
    }
}
