using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using Navd.V1;

namespace Navd
{
    /// <summary>
    /// The cells of a local field. The arithmetic follows core/include/nav/steer.h step for step, so
    /// that the answers are SampleField's to the last bit.
    /// </summary>
    internal sealed class FieldCells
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

        private readonly byte[] _directions, _shutSteps;
        private readonly float[] _distances, _aims;
        private readonly int _col, _row, _cols, _rows;
        private readonly double _originX, _originY, _cellSize;
        private readonly Hexagons? _hexagons;
        private double _cornerClearance;
        private Dictionary<int, FieldLink> _links = new();

        public FieldCells(Grid grid, GetFieldResponse whole)
        {
            if (grid.Floors > 1)
                throw new NavException("invalid_argument", "a local field cannot hold several floors; use SampleField");
            int count = whole.Directions.Length;
            if (count != grid.Cols * grid.Rows)
                throw new NavException("aborted", $"the grid \"{grid.Name}\" changed its size during the download");
            (_directions, _shutSteps) = (new byte[count], new byte[count]);
            (_distances, _aims) = (new float[count], new float[whole.Aims.Length / sizeof(float)]);
            (_col, _row, _cols, _rows) = (whole.Col, whole.Row, (int)whole.Cols, (int)whole.Rows);
            (_originX, _originY, _cellSize) = (grid.Origin?.X ?? 0, grid.Origin?.Y ?? 0, grid.CellSize);
            _hexagons = grid.LineSpacing is { } spacing ? new Hexagons(grid, spacing) : null;
            Paste(whole);
        }

        /// <summary>Whether a download is of a part of these cells, and of the same kind of field.</summary>
        public bool Holds(GetFieldResponse part) =>
            part.Directions.Length == 0 ||
            (IndexOf(part.Col, part.Row) >= 0 && IndexOf(part.Col + part.Cols - 1, part.Row + part.Rows - 1) >= 0 &&
             (part.Aims.Length == 0) == (_aims.Length == 0));

        public void Paste(GetFieldResponse part)
        {
            int cols = (int)part.Cols;
            var distances = MemoryMarshal.Cast<byte, float>(part.Distances);
            var aims = MemoryMarshal.Cast<byte, float>(part.Aims);
            for (int y = 0; y < part.Rows && cols > 0; y++)
            {
                int from = y * cols, to = IndexOf(part.Col, part.Row + y);
                Array.Copy(part.Directions, from, _directions, to, cols);
                distances.Slice(from, cols).CopyTo(_distances.AsSpan(to));
                if (aims.Length > 0) aims.Slice(2 * from, 2 * cols).CopyTo(_aims.AsSpan(2 * to));
                if (part.ShutSteps.Length > 0) Array.Copy(part.ShutSteps, from, _shutSteps, to, cols);
                else Array.Clear(_shutSteps, to, cols);
            }
            _cornerClearance = part.CornerClearance;
            _links = part.Links.ToLookup(link => IndexOf(link.From?.Col ?? 0, link.From?.Row ?? 0))
                .ToDictionary(links => links.Key, links => links.Last());
        }

        public Vector DirectionAt(Vector point) => _hexagons?.Steer(point, StepAt(point), false) ?? StepAt(point);

        public float DistanceAt(Vector point) => IndexAt(point) is var index and >= 0 ? _distances[index] : -1;

        public FieldLink? LinkAt(Vector point) => _links.GetValueOrDefault(IndexAt(point));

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

        public bool Advance(ref Vector unit, double distance)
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
                distance = Vector.Approach(ref unit, next.X, next.Y, distance);
                if (!(distance >= 0)) return false;
                if (direction >= DirectionCount) return direction == NoDirection;
            }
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
        public static double ToCells(double value, double origin, double cellSize)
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
