using System;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>
    /// A local copy of a flow field. It follows edits by itself, and keeps answering from its last copy
    /// during an outage. Look-ups take no lock and allocate nothing.
    /// </summary>
    public sealed class LocalField
    {
        private readonly Room _room;
        private volatile FieldCells _cells = null!;

        // Under the client's lock.
        private TaskCompletionSource<bool>? _nextDownload;
        private bool _isDownloading, _needsAll = true;

        internal LocalField(Room room, string name)
        {
            _room = room;
            Name = name;
        }

        /// <summary>Raised after the copy has changed.</summary>
        public event Action<LocalField>? Changed;

        public string Name { get; }

        /// <summary>The grid's revision that the copy is of.</summary>
        public ulong Revision { get; private set; }

        /// <summary>The way to go from a point: a unit vector, or zero at a goal, on a wall or cut off.</summary>
        public Vector DirectionAt(Vector point) => _cells.DirectionAt(point);

        /// <summary>As DirectionAt, blended with the nearest cells, or in an any-angle field along the true way.</summary>
        public Vector Steer(Vector point) => _cells.Steer(point);

        /// <summary>The cost from a point's cell to the cheapest goal, or -1 where there is no way.</summary>
        public float DistanceAt(Vector point) => _cells.DistanceAt(point);

        public bool IsReachable(Vector point) => DistanceAt(point) >= 0;

        /// <summary>The link to take from a point's cell, where that is the way. The direction there is zero.</summary>
        public FieldLink? LinkAt(Vector point) => _cells.LinkAt(point);

        /// <summary>
        /// Moves a unit up to a distance down the field, and says whether it has reached a goal's centre.
        /// Unlike steering, this keeps a body clear of walls at any speed. It stops where the way is a link.
        /// </summary>
        public bool Advance(ref Vector unit, double distance) => _cells.Advance(ref unit, distance);

        /// <summary>Completes once the copy shows every edit that was sent before this call.</summary>
        public Task RefreshAsync()
        {
            lock (_room.Client.Gate)
            {
                var download = _nextDownload ??= new(TaskCreationOptions.RunContinuationsAsynchronously);
                if (!_isDownloading) _ = RunDownloadsAsync();
                return download.Task;
            }
        }

        /// <summary>Stops following edits. The daemon keeps the field.</summary>
        public void Release()
        {
            lock (_room.Client.Gate) _room.Forget(this);
        }

        /// <summary>The copy may not be an earlier version of the daemon's field.</summary>
        internal void Invalidate() => _needsAll = true;

        /// <summary>Refreshes in the background.</summary>
        internal void Follow()
        {
            if (_nextDownload != null) return;
            RefreshAsync().ContinueWith(Report, CancellationToken.None, TaskContinuationOptions.OnlyOnFaulted, TaskScheduler.Default);
        }

        private void Report(Task failed)
        {
            var error = failed.Exception!.InnerException!;
            if (!_room.IsReleased) _room.Client.Report(error);
        }

        private async Task RunDownloadsAsync()
        {
            while (TakeNextDownload(out bool needsAll) is { } download)
            {
                try
                {
                    await DownloadAsync(needsAll).ConfigureAwait(false);
                    download.SetResult(true);
                }
                catch (Exception error)
                {
                    lock (_room.Client.Gate) Invalidate();
                    download.SetException(error);
                }
            }
        }

        private TaskCompletionSource<bool>? TakeNextDownload(out bool needsAll)
        {
            lock (_room.Client.Gate)
            {
                var download = _nextDownload;
                (_nextDownload, _isDownloading, needsAll) = (null, download != null, _needsAll);
                _needsAll &= download == null;
                return download;
            }
        }

        private Task<GetFieldResponse> GetAsync(ulong? since)
        {
            string epoch = since == null ? "" : _room.Info.Epoch;
            var request = new GetFieldRequest { Field = Name, Distances = true, ShutSteps = true, Aims = true, Since = since, Epoch = epoch };
            return _room.Send(request, 0, null, CancellationToken.None);
        }

        private async Task DownloadAsync(bool needsAll)
        {
            var part = needsAll ? null : await GetAsync(Revision).ConfigureAwait(false);
            if (part != null && _cells.Holds(part))
            {
                await _room.Client.RunOnContext(() => _cells.Paste(part)).ConfigureAwait(false);
            }
            else
            {
                part = await GetAsync(null).ConfigureAwait(false);
                var grid = await _room.Send(new GetGridRequest(), 0, null, CancellationToken.None).ConfigureAwait(false);
                _cells = new FieldCells(grid, part);
            }
            Revision = part.Revision;
            if (part.Directions.Length > 0 && Changed != null) _room.Client.Raise(() => Changed?.Invoke(this));
        }
    }
}
