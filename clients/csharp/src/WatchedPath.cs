using System;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>A path that knows when an edit, by any client, has blocked it or made it dearer.</summary>
    public sealed class WatchedPath
    {
        private readonly Room _room;
        private readonly FindPathRequest _request;
        private int _next; // where in Points the corner is that Advance heads for
        private int _lastAsked, _lastAnswered;
        private ulong _listedRevision; // a notice can overtake the reply that it is about
        private bool _isReleased;
        private volatile bool _isStale;

        internal WatchedPath(Room room, FindPathRequest request)
        {
            _room = room;
            _request = request;
        }

        /// <summary>Raised once for each plan that goes stale, as every plan does after an outage.</summary>
        public event Action<WatchedPath>? WentStale;

        /// <summary>The key that the daemon reports it by.</summary>
        public string Key { get; } = Guid.NewGuid().ToString("N");

        /// <summary>The latest plan.</summary>
        public Path Current { get; private set; } = null!;

        /// <summary>A plan that does not arrive goes stale on any edit, since a way may have opened.</summary>
        public bool IsStale => _isStale;

        /// <summary>The link at whose start Advance has stopped. It goes on once the unit is at LinkEnd.</summary>
        public PathLink? Link { get; private set; }

        public Vector LinkEnd { get; private set; }

        /// <summary>The height at LinkEnd, on a grid that has heights.</summary>
        public double LinkEndHeight { get; private set; }

        /// <summary>Plans again. An end that is left out is the last one given.</summary>
        public Task<Path> ReplanAsync(Place? from = null, Place? to = null, CancellationToken cancel = default)
        {
            lock (_room.Client.Gate)
            {
                _request.From = from ?? _request.From;
                if (to != null) (_request.To, _request.ToAny, _request.Field) = (to, new(), "");
                _request.Watch = _isReleased ? "" : Key;
                int turn = ++_lastAsked;
                return _room.Send(_request, _room.Client.CallTimeoutMs, path => Accept(path, turn), cancel);
            }
        }

        /// <summary>
        /// Moves a unit up to a distance along the plan, and says whether it has reached the goal. The
        /// unit waits while the plan is stale, and where the way is a link.
        /// </summary>
        public bool Advance(ref Vector unit, double distance)
        {
            double height = double.NaN;
            return Advance(ref unit, ref height, distance);
        }

        /// <summary>
        /// The same for a grid with several floors, where it moves the unit's height too. Plan with
        /// FollowGround, so that <c>Place.At(unit, height)</c> is a place to replan from.
        /// </summary>
        public bool Advance(ref Vector unit, ref double height, double distance)
        {
            lock (_room.Client.Gate)
            {
                if (_isStale) return false;
                var points = Current.Points;
                for (; _next < points.Count; _next += 2)
                {
                    if (IsLinkAhead(unit, height)) return false;
                    if (HasFloors && !double.IsNaN(height))
                        Vector.Climb(unit, ref height, new(points[_next], points[_next + 1]), Current.Heights[_next / 2], distance);
                    distance = Vector.Approach(ref unit, points[_next], points[_next + 1], distance);
                    if (!(distance >= 0)) return false;
                }
                return Current.Status == PathStatus.Found && points.Count > 0;
            }
        }

        /// <summary>Stops watching. Call it when the walk is over: the daemon limits how many are watched.</summary>
        public void Release()
        {
            lock (_room.Client.Gate)
            {
                _isReleased = true;
                _room.Forget(this);
            }
        }

        // The rest run under the lock.

        private bool HasFloors => _room.Info.Floors > 1 && Current.Heights.Count > 0;

        internal void Listed(ulong revision)
        {
            _listedRevision = Math.Max(_listedRevision, revision);
            Judge();
        }

        internal void Judge()
        {
            if (Current == null) return;
            ulong since = Current.Status == PathStatus.Found ? _listedRevision : _room.EditedRevision;
            if (since > Current.Revision) GoStale();
        }

        internal void GoStale()
        {
            if (Current == null || _isStale) return;
            _isStale = true;
            Link = null;
            _room.Client.Raise(() => WentStale?.Invoke(this));
        }

        /// <summary>Whether the next leg is a link that the game has not yet taken the unit across.</summary>
        private bool IsLinkAhead(Vector unit, double height)
        {
            Link = null;
            foreach (var link in Current.Links)
            {
                if (2 * link.Leg + 2 != _next) continue;
                LinkEnd = new Vector(Current.Points[_next], Current.Points[_next + 1]);
                double gap = Math.Max(Math.Abs(unit.X - LinkEnd.X), Math.Abs(unit.Y - LinkEnd.Y));
                LinkEndHeight = Current.Heights.Count > 0 ? Current.Heights[_next / 2] : 0;
                // The ends of a ladder differ only in height.
                bool isNearerStart = HasFloors && Math.Abs(height - Current.Heights[_next / 2 - 1]) < Math.Abs(height - LinkEndHeight);
                if (gap >= _room.Info.CellSize / 2 || isNearerStart) Link = link;
            }
            return Link != null;
        }

        private void Accept(Path path, int turn)
        {
            if (turn < _lastAnswered || _isReleased) return;
            _lastAnswered = turn;
            Current = path;
            // A unit that walked on while this was planned does not go back to where it asked, unless a link starts there.
            _next = path.StartSnapped || (path.Links.Count > 0 && path.Links[0].Leg == 0) ? 0 : 2;
            Link = null;
            _isStale = false;
            _room.Planned(this);
            Judge();
        }
    }
}
