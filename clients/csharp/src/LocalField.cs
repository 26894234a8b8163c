using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;
using Part = Navd.V1.GetFieldResponsePart;

namespace Navd
{
    /// <summary>
    /// A local copy of a flow field. It follows edits by itself, and keeps answering from its last copy
    /// during an outage. Look-ups take no lock and allocate nothing. On a grid with several floors they
    /// read the highest ground; FloorAt gives another floor.
    /// </summary>
    public sealed class LocalField
    {
        private readonly Room _room;
        private volatile FieldFloor[] _floors = null!;
        private volatile FieldFloor? _onlyFloor; // null if there are several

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

        /// <summary>
        /// The floor whose ground at a point is nearest to a height, or else is the highest. Use it for
        /// look-ups at that point, and do not keep it.
        /// </summary>
        public FieldFloor FloorAt(Vector point, double height = double.NaN) => _onlyFloor ?? FieldFloor.Nearest(_floors, point, height);

        /// <summary>The way to go from a point: a unit vector, or zero at a goal, on a wall or cut off.</summary>
        public Vector DirectionAt(Vector point) => FloorAt(point).DirectionAt(point);

        /// <summary>As DirectionAt, blended with the nearest cells, or in an any-angle field along the true way.</summary>
        public Vector Steer(Vector point) => FloorAt(point).Steer(point);

        /// <summary>The cost from a point's cell to the cheapest goal, or -1 where there is no way.</summary>
        public float DistanceAt(Vector point) => FloorAt(point).DistanceAt(point);

        public bool IsReachable(Vector point) => DistanceAt(point) >= 0;

        /// <summary>The link to take from a point's cell, where that is the way. The direction there is zero.</summary>
        public FieldLink? LinkAt(Vector point) => FloorAt(point).LinkAt(point);

        /// <summary>The height of the ground at a point: NaN where there is none, and 0 on a grid without heights.</summary>
        public double HeightAt(Vector point) => FloorAt(point).HeightAt(point);

        /// <summary>
        /// Moves a unit up to a distance down the field, and says whether it has reached a goal's centre.
        /// Unlike steering, this keeps a body clear of walls at any speed. It stops where the way is a link.
        /// </summary>
        public bool Advance(ref Vector unit, double distance)
        {
            var (floors, height) = (_floors, 0.0);
            if (floors.Length > 1) throw new NavException("invalid_argument", "the grid has several floors, so Advance needs the unit's height");
            return floors[0].Advance(ref unit, ref height, distance, floors);
        }

        /// <summary>The same for a grid with several floors, where it moves the unit's height too.</summary>
        public bool Advance(ref Vector unit, ref double height, double distance)
        {
            var floors = _floors;
            var floor = FieldFloor.Nearest(floors, unit, height);
            if (floors.Length > 1 && double.IsNaN(height)) height = floor.HeightAt(unit);
            return floor.Advance(ref unit, ref height, distance, floors);
        }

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
            request.AllFloors = true;
            request.Heights = since == null || _floors.Length == 1; // those of several floors never change
            return _room.Send(request, 0, null, CancellationToken.None);
        }

        private async Task DownloadAsync(bool needsAll)
        {
            var reply = needsAll ? null : await GetAsync(Revision).ConfigureAwait(false);
            if (reply != null && Holds(reply))
            {
                await _room.Client.RunOnContext(() => Paste(_floors, reply)).ConfigureAwait(false);
            }
            else
            {
                reply = await GetAsync(null).ConfigureAwait(false);
                var grid = await _room.Send(new GetGridRequest(), 0, null, CancellationToken.None).ConfigureAwait(false);
                var floors = _floors = FloorsOf(grid, reply);
                _onlyFloor = floors.Length == 1 ? floors[0] : null;
            }
            Revision = reply.Revision;
            if (reply.Directions.Length > 0 && Changed != null) _room.Client.Raise(() => Changed?.Invoke(this));
        }

        /// <summary>The rectangles whose cells a reply has, one after another.</summary>
        private static List<Part> PartsOf(GetFieldResponse reply) =>
            reply.Cols * reply.Rows == 0 ? reply.Parts : new() { new() { Col = reply.Col, Row = reply.Row, Cols = reply.Cols, Rows = reply.Rows } };

        private bool Holds(GetFieldResponse reply) =>
            (reply.Directions.Length == 0 || (reply.Parts.Count == 0) == (_floors.Length == 1)) &&
            PartsOf(reply).All(part => part.Floor < _floors.Length && _floors[part.Floor].Holds(part, reply));

        private static FieldFloor[] FloorsOf(Grid grid, GetFieldResponse whole)
        {
            var (floors, parts) = (new FieldFloor[grid.Floors ?? 1], PartsOf(whole));
            bool isWhole = floors.Length > 1
                ? whole.Parts.Count > 0 && parts.All(part => part.Floor < floors.Length)
                : whole.Cols == grid.Cols && whole.Rows == grid.Rows;
            if (!isWhole) throw new NavException("aborted", $"the grid \"{grid.Name}\" changed its size during the download");
            for (int i = 0; i < floors.Length; i++) floors[i] = new FieldFloor(grid, parts.Find(part => part.Floor == i) ?? new(), whole);
            Paste(floors, whole);
            return floors;
        }

        private static void Paste(FieldFloor[] floors, GetFieldResponse reply)
        {
            int first = 0;
            foreach (var part in PartsOf(reply))
            {
                floors[part.Floor].Paste(part, reply, first);
                first += (int)(part.Cols * part.Rows);
            }
            FieldFloor.SetLinks(floors, reply.Links);
        }
    }
}
