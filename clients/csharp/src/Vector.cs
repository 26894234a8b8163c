using System;

namespace Navd
{
    /// <summary>A position in world units, or a direction.</summary>
    public readonly struct Vector
    {
        public Vector(double x, double y)
        {
            X = x;
            Y = y;
        }

        public double X { get; }

        public double Y { get; }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");

        /// <summary>Changes a unit's height by as much as walking a distance towards a point does.</summary>
        internal static void Climb(Vector unit, ref double height, Vector to, double toHeight, double distance)
        {
            double dx = to.X - unit.X, dy = to.Y - unit.Y, gap = Math.Sqrt(dx * dx + dy * dy);
            if (distance > 0) height = distance < gap ? height + (toHeight - height) * distance / gap : toHeight;
        }

        /// <summary>Moves towards a point, and returns the distance left over; negative if it fell short.</summary>
        internal static double Approach(ref Vector unit, double x, double y, double distance)
        {
            double dx = x - unit.X, dy = y - unit.Y, gap = Math.Sqrt(dx * dx + dy * dy);
            if (gap <= distance) unit = new Vector(x, y);
            else if (distance > 0) unit = new Vector(unit.X + dx * distance / gap, unit.Y + dy * distance / gap);
            return distance - gap;
        }
    }
}
