using System;
using Navd.V1;

namespace Navd
{
    /// <summary>Where a grid's hexagons lie. The arithmetic follows core/include/nav/hex.h step for step.</summary>
    internal sealed class Hexagons
    {
        private readonly bool _byCols, _shiftsOdd;
        private readonly Vector _zero, _unit;

        public Hexagons(Grid grid, double spacing)
        {
            _byCols = grid.Layout is GridLayout.HexOddCols or GridLayout.HexEvenCols;
            _shiftsOdd = grid.Layout is GridLayout.HexOddRows or GridLayout.HexOddCols;
            double x = grid.Origin?.X ?? 0, y = grid.Origin?.Y ?? 0;
            _zero = _byCols ? new Vector(x + spacing / 6, y) : new Vector(x, y + spacing / 6);
            _unit = _byCols ? new Vector(spacing, grid.CellSize) : new Vector(grid.CellSize, spacing);
        }

        /// <summary>The col and row, as X and Y, of the cell that holds a point.</summary>
        public Vector CellAt(Vector point)
        {
            var at = ToCells(point);
            double along = _byCols ? at.Y : at.X, across = _byCols ? at.X : at.Y;
            double line = Math.Floor(across), shift = ShiftOf(line), place = Math.Floor(along - shift);
            if (Math.Abs(along - shift - place - 0.5) + 1.5 * Math.Abs(across - line - 0.5) > 1)
                (line, place) = (line + (across < line + 0.5 ? -1 : 1), Math.Floor(along - (0.5 - shift)));
            return _byCols ? new Vector(line, place) : new Vector(place, line);
        }

        /// <summary>The unit vector to the centre of the cell one step on: from the point, or from its cell's centre.</summary>
        public Vector Steer(Vector point, Vector step, bool isSmooth)
        {
            if (step.X == 0 && step.Y == 0) return default;
            var cell = CellAt(point);
            Vector from = isSmooth ? ToCells(point) : CentreOf(cell, default), to = CentreOf(cell, step);
            double x = (to.X - from.X) * _unit.X, y = (to.Y - from.Y) * _unit.Y, length = Math.Sqrt(x * x + y * y);
            return new Vector(x / length, y / length);
        }

        /// <summary>The centre of the next cell if the unit is within `slack` of its way there, and otherwise of its own.</summary>
        public Vector NextCentre(Vector unit, Vector step, double slack)
        {
            Vector cell = CellAt(unit), own = ToWorld(CentreOf(cell, default)), way = Steer(unit, step, false);
            double x = unit.X - own.X, y = unit.Y - own.Y;
            bool isOnCourse = x * way.X + y * way.Y >= -slack && Math.Abs(x * way.Y - y * way.X) <= slack;
            return isOnCourse ? ToWorld(CentreOf(cell, step)) : own;
        }

        private double ShiftOf(double line) => (line % 2 != 0) == _shiftsOdd ? 0.5 : 0;

        private Vector CentreOf(Vector cell, Vector step)
        {
            double col = cell.X + Math.Sign(step.X), row = cell.Y + Math.Sign(step.Y);
            return _byCols ? new Vector(col + 0.5, row + 0.5 + ShiftOf(col)) : new Vector(col + 0.5 + ShiftOf(row), row + 0.5);
        }

        private Vector ToCells(Vector point) =>
            new(FieldFloor.ToCells(point.X, _zero.X, _unit.X), FieldFloor.ToCells(point.Y, _zero.Y, _unit.Y));

        private Vector ToWorld(Vector at) => new(_zero.X + _unit.X * at.X, _zero.Y + _unit.Y * at.Y);
    }
}
