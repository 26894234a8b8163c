using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Navd.V1;
using Part = Navd.V1.GetFieldResponsePart;

namespace Navd
{
    /// <summary>
    /// One floor of a local field; most grids have only one. The arithmetic follows
    /// core/include/nav/steer.h step for step, so that the answers are SampleField's to the last bit.
    /// </summary>
    public sealed class FieldFloor
    {
        private const int DirectionCount = 8, NoDirection = 255;
        private const double Slant = 0.7071067811865476;

        // A unit this many cells off the line to the next centre need not go back to its own.
        private const double OnCourse = 0.01;

        // In an any-angle field, a unit looks at the field again after this many cells.
        private const double Stride = 0.2;

        private static readonly Vector[] Compass =
        {
            new(1, 0), new(Slant, Slant), new(0, 1), new(-Slant, Slant),
            new(-1, 0), new(-Slant, -Slant), new(0, -1), new(Slant, -Slant),
        };

        // For each of the 3x3 cells about one, row by row, the bit of the direction that leads there.
        private static readonly byte[] StepBits = { 32, 64, 128, 16, 0, 1, 8, 4, 2 };

        private readonly byte[] _directions, _shutSteps, _copies;
        private readonly float[] _distances, _aims, _heights;
        private readonly int _col, _row, _cols, _rows;
        private readonly double _originX, _originY, _cellSize;
        private readonly Hexagons? _hexagons;
        private double _cornerClearance;
        private Dictionary<int, FieldLink> _links = new();

        /// <summary>It has the kinds of data that the download has, and is yet to be filled.</summary>
        internal FieldFloor(Grid grid, Part area, GetFieldResponse whole)
        {
            (_col, _row, _cols, _rows) = (area.Col, area.Row, (int)area.Cols, (int)area.Rows);
            int count = _cols * _rows;
            (_directions, _shutSteps, _distances) = (new byte[count], new byte[count], new float[count]);
            _aims = new float[whole.Aims.Length > 0 ? 2 * count : 0];
            _heights = new float[whole.Heights.Length > 0 ? count : 0];
            _copies = new byte[whole.Copies.Length > 0 ? count : 0];
            (_originX, _originY, _cellSize) = (grid.Origin?.X ?? 0, grid.Origin?.Y ?? 0, grid.CellSize);
            _hexagons = grid.LineSpacing is { } spacing ? new Hexagons(grid, spacing) : null;
        }

        /// <summary>The way to go from a point: a unit vector, or zero at a goal, on a wall or cut off.</summary>
        public Vector DirectionAt(Vector point) => _hexagons?.Steer(point, StepAt(point), false) ?? StepAt(point);

        /// <summary>The cost from a point's cell to the cheapest goal, or -1 where there is no way.</summary>
        public float DistanceAt(Vector point) => IndexAt(point) is var index and >= 0 ? _distances[index] : -1;

        public bool IsReachable(Vector point) => DistanceAt(point) >= 0;

        /// <summary>The link to take from a point's cell, where that is the way. The direction there is zero.</summary>
        public FieldLink? LinkAt(Vector point) => _links.GetValueOrDefault(IndexAt(point));

        /// <summary>As DirectionAt, blended with the nearest cells, or in an any-angle field along the true way.</summary>
        public Vector Steer(Vector point)
        {
            if (_hexagons != null) return _hexagons.Steer(point, StepAt(point), true);
            double x = ToCells(point.X, _originX, _cellSize), y = ToCells(point.Y, _originY, _cellSize);
            double col = Math.Floor(x), row = Math.Floor(y);
            int own = DirectionOf(IndexOf(col, row));
            if (own >= DirectionCount) return default;
            var within = new Vector(x - col, y - row);
            return (_aims.Length > 0 ? HeadForAim(col, row, within) : Blend(col, row, own, within)) ?? Compass[own];
        }

        /// <summary>
        /// The height of the ground at a point, blended between the centres of the cells that have a way.
        /// It is NaN where there is no ground, and 0 on a grid without heights.
        /// </summary>
        public double HeightAt(Vector point)
        {
            if (_heights.Length == 0) return _directions.Length > 0 ? 0 : double.NaN;
            double x = ToCells(point.X, _originX, _cellSize), y = ToCells(point.Y, _originY, _cellSize);
            double col = Math.Floor(x), row = Math.Floor(y);
            if (IndexOf(col, row) < 0) return double.NaN;
            (x, y) = (x - col - 0.5, y - row - 0.5);
            int dx = x < 0 ? -1 : 1, dy = y < 0 ? -1 : 1;
            double? across = RiseTo(col, row, dx, 0), down = RiseTo(col, row, 0, dy);
            double? twist = RiseTo(col, row, dx, dy) - across - down;
            return _heights[IndexOf(col, row)] + (across ?? 0) * Math.Abs(x) + (down ?? 0) * Math.Abs(y) + (twist ?? 0) * Math.Abs(x * y);
        }

        /// <summary>The floor whose ground at a point is nearest to a height, or for NaN is the highest.</summary>
        internal static FieldFloor Nearest(FieldFloor[] floors, Vector point, double height)
        {
            var first = floors[0];
            if (floors.Length == 1) return first;
            double x = ToCells(point.X, first._originX, first._cellSize), y = ToCells(point.Y, first._originY, first._cellSize);
            return Nearest(floors, Math.Floor(x), Math.Floor(y), height);
        }

        /// <summary>Gives each floor the links that start on it.</summary>
        internal static void SetLinks(FieldFloor[] floors, List<FieldLink> links)
        {
            var found = new Dictionary<FieldFloor, Dictionary<int, FieldLink>>();
            foreach (var floor in floors) found[floor] = new();
            foreach (var link in links)
            {
                int col = link.From?.Col ?? 0, row = link.From?.Row ?? 0;
                var floor = floors.Length > 1 ? Nearest(floors, col, row, link.FromHeight ?? double.NaN) : floors[0];
                found[floor][floor.IndexOf(col, row)] = link;
            }
            foreach (var floor in floors) floor._links = found[floor];
        }

        /// <summary>Whether a part of a download is of these cells, and of the same kind of field.</summary>
        internal bool Holds(Part part, GetFieldResponse reply) =>
            IndexOf(part.Col, part.Row) >= 0 && IndexOf(part.Col + part.Cols - 1, part.Row + part.Rows - 1) >= 0 &&
            (reply.Aims.Length == 0) == (_aims.Length == 0);

        /// <summary>The part begins at the download's cell of the index <paramref name="from"/>.</summary>
        internal void Paste(Part part, GetFieldResponse reply, int from)
        {
            int cols = (int)part.Cols;
            for (int y = 0; y < part.Rows; y++, from += cols)
            {
                int to = IndexOf(part.Col, part.Row + y);
                Copy(reply.Directions, from, _directions, to, cols);
                Copy(reply.Distances, from, _distances, to, cols);
                Copy(reply.ShutSteps, from, _shutSteps, to, cols);
                Copy(reply.Aims, 2 * from, _aims, 2 * to, 2 * cols);
                Copy(reply.Heights, from, _heights, to, cols);
                Copy(reply.Copies, from, _copies, to, cols);
                if (reply.ShutSteps.Length == 0) Array.Clear(_shutSteps, to, cols);
            }
            _cornerClearance = reply.CornerClearance;
        }

        /// <summary>The unit is on this floor. Its height moves only if there are several floors.</summary>
        internal bool Advance(ref Vector unit, ref double height, double distance, FieldFloor[] floors)
        {
            while (true)
            {
                int index = IndexAt(unit), direction = DirectionOf(index);
                if (index < 0 || _distances[index] < 0) return false;
                if (direction < DirectionCount && _aims.Length > 0)
                {
                    double stride = Math.Min(distance, Stride * _cellSize);
                    if (!(stride > 0)) return false;
                    var way = Steer(unit);
                    unit = new Vector(unit.X + stride * way.X, unit.Y + stride * way.Y);
                    distance -= stride;
                    continue;
                }
                var next = NextCentre(unit, index, VectorOf(direction));
                if (floors.Length > 1) Vector.Climb(unit, ref height, next, _heights[IndexAt(next)], distance);
                distance = Vector.Approach(ref unit, next.X, next.Y, distance);
                if (!(distance >= 0)) return false;
                if (direction >= DirectionCount) return direction == NoDirection;
                if (floors.Length > 1 && Nearest(floors, unit, height) is var floor && floor != this)
                    return floor.Advance(ref unit, ref height, distance, floors);
            }
        }

        private static void Copy<T>(byte[] given, int from, T[] cells, int to, int count)
            where T : struct
        {
            if (given.Length > 0) MemoryMarshal.Cast<byte, T>(given).Slice(from, count).CopyTo(cells.AsSpan(to));
        }

        private static FieldFloor Nearest(FieldFloor[] floors, double col, double row, double height)
        {
            var (best, least) = (floors[0], double.PositiveInfinity);
            foreach (var floor in floors)
            {
                int index = floor.IndexOf(col, row);
                if (index < 0 || floor._copies[index] != 0) continue;
                double gap = double.IsNaN(height) ? -floor._heights[index] : Math.Abs(floor._heights[index] - height);
                if (gap < least) (best, least) = (floor, gap);
            }
            return best;
        }

        /// <summary>How much higher a neighbour is, or null if it takes no part in the blend.</summary>
        private double? RiseTo(double col, double row, int dx, int dy)
        {
            int own = IndexOf(col, row), next = IndexOf(col + dx, row + dy);
            bool isShut = (_shutSteps[own] & StepBits[4 + 3 * dy + dx]) != 0;
            return next < 0 || isShut || _distances[next] < 0 ? null : _heights[next] - _heights[own];
        }

        private Vector StepAt(Vector point) => VectorOf(DirectionOf(IndexAt(point)));

        private static Vector VectorOf(int direction) => direction < DirectionCount ? Compass[direction] : default;

        /// <summary>The centre of the next cell if the unit is on its way there, and otherwise of its own.</summary>
        private Vector NextCentre(Vector unit, int index, Vector way)
        {
            if (_hexagons != null) return _hexagons.NextCentre(unit, way, OnCourse * _cellSize);
            int dx = Math.Sign(way.X), dy = Math.Sign(way.Y), row = index / _cols;
            double x = _originX + (_col + index % _cols + 0.5) * _cellSize, y = _originY + (_row + row + 0.5) * _cellSize;
            double along = (unit.X - x) * dx + (unit.Y - y) * dy, across = (unit.X - x) * dy - (unit.Y - y) * dx;
            bool isOnCourse = along >= -OnCourse * _cellSize && Math.Abs(across) <= OnCourse * _cellSize;
            return isOnCourse ? new Vector(x + dx * _cellSize, y + dy * _cellSize) : new Vector(x, y);
        }

        /// <summary>Null where the cell's own direction has to do.</summary>
        private Vector? Blend(double col, double row, int own, Vector within)
        {
            double across = Math.Abs(within.X - 0.5), down = Math.Abs(within.Y - 0.5), sumX = 0, sumY = 0;
            for (int i = 0; i < 4; i++)
            {
                int dx = (i & 1) * (within.X < 0.5 ? -1 : 1), dy = (i >> 1) * (within.Y < 0.5 ? -1 : 1);
                int direction = Beside(col, row, dx, dy);
                if (((direction - own + 2) & 7) > 4) continue;
                double weight = (dx != 0 ? across : 1 - across) * (dy != 0 ? down : 1 - down);
                sumX += weight * VectorOf(direction).X;
                sumY += weight * VectorOf(direction).Y;
            }
            if (!IsSafe(col, row, Math.Sign(sumX), Math.Sign(sumY))) return null;
            double length = Math.Sqrt(sumX * sumX + sumY * sumY);
            return new Vector(sumX / length, sumY / length);
        }

        /// <summary>Null where the cell's own direction has to do.</summary>
        private Vector? HeadForAim(double col, double row, Vector within)
        {
            int index = IndexOf(col, row);
            double aimX = _aims[2 * index], aimY = _aims[2 * index + 1];
            double x = aimX - within.X, y = aimY - within.Y, length = Math.Sqrt(x * x + y * y);
            if (length == 0) return null;
            var way = new Vector(x / length, y / length);
            int dx = within.X < 0.5 ? -1 : 1, dy = within.Y < 0.5 ? -1 : 1;
            if (Beside(col, row, dx, dy) != NoDirection || (Math.Floor(aimX) == dx && Math.Floor(aimY) == dy)) return way;
            return TurnAside(way, (dx > 0 ? 1 : 0) - within.X, (dy > 0 ? 1 : 0) - within.Y, dx, dy);
        }

        /// <summary>Keeps clear of the corner at x,y from the unit, beyond which a wall lies towards dx,dy.</summary>
        private Vector TurnAside(Vector way, double x, double y, int dx, int dy)
        {
            double side = way.X * (y + 0.5 * dy) > way.Y * (x + 0.5 * dx) ? 1 : -1, squared = x * x + y * y;
            if (way.X * x + way.Y * y <= 0 || side * (way.X * y - way.Y * x) >= _cornerClearance) return way;
            double aside = Math.Min(_cornerClearance, Math.Sqrt(squared));
            double along = Math.Sqrt(Math.Max(squared - aside * aside, 0));
            return new Vector((along * x + side * aside * y) / squared, (along * y - side * aside * x) / squared);
        }

        /// <summary>Cells from the origin. What only rounding keeps off a cell's edge or centre lands on it.</summary>
        internal static double ToCells(double value, double origin, double cellSize)
        {
            double cells = (value - origin) / cellSize, nearest = Math.Floor(2 * cells + 0.5) / 2;
            double noise = 1e-15 * (Math.Abs(value) + Math.Abs(origin)) / cellSize;
            return Math.Abs(cells - nearest) <= noise ? nearest : cells;
        }

        // A point may be too far off the grid for an int, or be NaN.
        private int IndexOf(double col, double row)
        {
            (col, row) = (col - _col, row - _row);
            return col >= 0 && col < _cols && row >= 0 && row < _rows ? (int)row * _cols + (int)col : -1;
        }

        private int IndexAt(Vector point) =>
            _hexagons?.CellAt(point) is { } cell
                ? IndexOf(cell.X, cell.Y)
                : IndexOf(Math.Floor(ToCells(point.X, _originX, _cellSize)), Math.Floor(ToCells(point.Y, _originY, _cellSize)));

        private int DirectionOf(int index) => index < 0 ? NoDirection : _directions[index];

        /// <summary>The direction of a neighbour. One behind a shut step counts as a wall.</summary>
        private int Beside(double col, double row, int dx, int dy) =>
            (_shutSteps[IndexOf(col, row)] & StepBits[4 + 3 * dy + dx]) != 0 ? NoDirection : DirectionOf(IndexOf(col + dx, row + dy));

        private bool IsSafe(double col, double row, int dx, int dy) =>
            Beside(col, row, dx, 0) != NoDirection && Beside(col, row, 0, dy) != NoDirection && Beside(col, row, dx, dy) != NoDirection;
    }
}
