using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>One grid, with the fields and paths that follow it. Calls take effect in the order made.</summary>
    public sealed partial class Room : IAsyncDisposable
    {
        private readonly RoomLink _link;
        private readonly Dictionary<string, LocalField> _fields = new();
        private readonly Dictionary<string, WatchedPath> _paths = new();
        private readonly HashSet<WatchedPath> _incompletePaths = new();

        internal Room(NavClient client, Channel channel, string key, Grid info)
        {
            Client = client;
            Key = key;
            Info = info;
            _link = new RoomLink(client, channel, this);
        }

        /// <summary>The grid is gone, or is another one. The room is released, and its calls fail with "data_loss".</summary>
        public event Action<NavException>? Lost;

        public string Name => Info.Name;

        /// <summary>The grid as it was when the room was made.</summary>
        public Grid Info { get; }

        public bool IsLost { get; private set; }

        /// <summary>False during an outage, when calls wait, and once the room is lost or released.</summary>
        public bool IsReady
        {
            get
            {
                lock (Client.Gate) return _link.IsReady;
            }
        }

        internal NavClient Client { get; }

        /// <summary>What a proxy routes it by.</summary>
        internal string Key { get; }

        internal ulong EditedRevision { get; private set; }

        internal bool IsReleased => _link.IsStopped;

        /// <summary>Calls a method on this grid. It waits out an outage, and is sent again where that is safe.</summary>
        public Task<TReply> CallAsync<TReply>(Request<TReply> request, CancellationToken cancel = default)
            where TReply : ApiMessage, new() =>
            Send(request, Client.CallTimeoutMs, null, cancel);

        public Task<Path> FindPathAsync(Place from, Place to, CancellationToken cancel = default) =>
            CallAsync(new FindPathRequest { From = from, To = to }, cancel);

        /// <summary>Applies all of the ops or none, exactly once.</summary>
        public Task<EditResponse> EditAsync(IEnumerable<EditOp> ops, CancellationToken cancel = default) =>
            CallAsync(new EditRequest { Ops = new List<EditOp>(ops) }, cancel);

        /// <summary>Finds a path and watches it until it is released. The path takes the request over.</summary>
        public async Task<WatchedPath> WatchPathAsync(FindPathRequest request, CancellationToken cancel = default)
        {
            var path = new WatchedPath(this, request);
            lock (Client.Gate) _paths[path.Key] = path;
            try
            {
                await path.ReplanAsync(null, null, cancel).ConfigureAwait(false);
                return path;
            }
            catch
            {
                path.Release();
                throw;
            }
        }

        /// <summary>Creates or replaces a field, and keeps a local copy of it.</summary>
        public async Task<LocalField> FieldAsync(PutFieldRequest definition, CancellationToken cancel = default)
        {
            var made = await CallAsync(definition, cancel).ConfigureAwait(false);
            return await FieldAsync(made.Name).ConfigureAwait(false);
        }

        /// <summary>Keeps a local copy of a field that exists, such as a level's.</summary>
        public async Task<LocalField> FieldAsync(string name)
        {
            LocalField? field;
            lock (Client.Gate)
            {
                if (!_fields.TryGetValue(name, out field)) _fields[name] = field = new LocalField(this, name);
                field.Invalidate();
            }
            try
            {
                await field.RefreshAsync().ConfigureAwait(false);
                return field;
            }
            catch when (field.Revision == 0)
            {
                field.Release();
                throw;
            }
        }

        /// <summary>Creates an empty crowd, or replaces one.</summary>
        public async Task<RoomCrowd> CreateCrowdAsync(PutCrowdRequest definition, CancellationToken cancel = default) =>
            new(this, await CallAsync(definition, cancel).ConfigureAwait(false));

        /// <summary>Takes over a crowd that the grid already has.</summary>
        public async Task<RoomCrowd> ResumeCrowdAsync(string name, CancellationToken cancel = default) =>
            new(this, await CallAsync(new GetCrowdRequest { Crowd = name }, cancel).ConfigureAwait(false));

        /// <summary>Leaves the grid to the daemon: it is no longer kept alive or followed.</summary>
        public void Release()
        {
            lock (Client.Gate) Stop(new NavException("canceled", $"the room \"{Name}\" has been released"));
        }

        /// <summary>Releases the room and deletes its grid. During an outage, that is left to its TTL.</summary>
        public async ValueTask DisposeAsync()
        {
            var deletion = new Call<DeleteResponse>(new DeleteGridRequest { Grid = Name });
            lock (Client.Gate)
            {
                bool isReady = _link.IsReady;
                if (isReady) _link.Send(deletion);
                Release();
                if (!isReady) return;
            }
            try
            {
                await deletion.Task.ConfigureAwait(false);
            }
            catch (NavException error) when (error.IsOutage)
            {
                // The grid expires by itself.
            }
        }

        /// <summary>`replied` runs under the lock, in the order of the replies and events.</summary>
        internal Task<TReply> Send<TReply>(Request<TReply> request, uint timeoutMs, Action<TReply>? replied, CancellationToken cancel)
            where TReply : ApiMessage, new()
        {
            if (!request.IsForRoom) throw new NavException("invalid_argument", $"{request.Method} is not a method of a room");
            var call = new Call<TReply>(request, Info) { TimeoutMs = timeoutMs, SurvivesLoss = request.IsRepeatable, Replied = replied };
            lock (Client.Gate)
            {
                call.CancelOn(Client.Gate, cancel);
                _link.Send(call);
            }
            return call.Task;
        }

        // The rest run under the lock.

        internal void Lose(string why)
        {
            if (IsReleased) return;
            var reason = new NavException("data_loss", $"the room \"{Name}\" is lost: {why}");
            IsLost = true;
            Stop(reason);
            Client.Raise(() => Lost?.Invoke(reason));
        }

        internal void Changed(Event change)
        {
            EditedRevision = Math.Max(EditedRevision, change.Revision);
            foreach (var field in _fields.Values)
            {
                if (change.Kind != EventKind.Edited) field.Invalidate();
                field.Follow();
            }
            foreach (string key in change.Kind == EventKind.Edited ? change.Stale : (IEnumerable<string>)_paths.Keys)
            {
                if (_paths.TryGetValue(key, out var path)) path.Listed(change.Revision);
            }
            foreach (var path in _incompletePaths) path.Judge();
        }

        internal void MissedEvents()
        {
            foreach (var field in _fields.Values)
            {
                field.Invalidate();
                field.Follow();
            }
            foreach (var path in _paths.Values) path.GoStale();
        }

        internal void Planned(WatchedPath path)
        {
            if (path.Current.Status == PathStatus.Found) _incompletePaths.Remove(path);
            else _incompletePaths.Add(path);
        }

        internal void Forget(WatchedPath path)
        {
            _incompletePaths.Remove(path);
            if (!_paths.Remove(path.Key)) return;
            _link.Send(new Call<DeleteResponse>(new DeleteWatchRequest { Watch = path.Key }, Info) { IsBackground = true, SurvivesLoss = true });
        }

        internal void Forget(LocalField field)
        {
            if (_fields.GetValueOrDefault(field.Name) == field) _fields.Remove(field.Name);
        }

        private void Stop(NavException reason)
        {
            if (IsReleased) return;
            _link.Stop(reason);
            Client.Forget(this);
        }
    }
}
