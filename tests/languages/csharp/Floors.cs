// Local fields and walkers on the grid "tower", which has four storeys.
using System;
using System.Linq;
using System.Threading.Tasks;
using Navd;
using Navd.V1;

internal static partial class Program
{
    private static async Task Floors(NavClient nav)
    {
        await Stage("building");
        var room = await nav.OpenAsync("tower");
        var (goal, corner) = (new Vector(1.125, 1.125), new Vector(19.125, 15.125));
        var field = await room.FieldAsync(new PutFieldRequest { Field = "f", Goals = { new() { At = Place.At(goal, 0) } } });
        var random = new Random(1);
        for (int round = 0; round < 6; round++)
        {
            await CheckFloorSamples(room, field, random);
            var (unit, height) = (corner, 9.0);
            Check(field.Advance(ref unit, ref height, 999) && unit.X == goal.X && height == 0);
            var rect = new ShapeRect { X = 3 + 14 * random.NextDouble(), Y = 14 * random.NextDouble(), Width = 1, Height = 1 };
            await room.EditAsync(new[] { new EditOp { PutObstacle = new() { Id = $"{round % 3}", Shape = new() { Rect = rect, MinHeight = 2 * round } } } });
            await field.RefreshAsync();
        }
        await Fails("invalid_argument", () => Task.FromResult(field.Advance(ref corner, 1)));

        var ladder = new EditOp { PutLink = new() { Id = "ladder", From = Place.At(corner, 9), To = Place.At(corner, 3), Cost = 1 } };
        await room.EditAsync(new[] { ladder });
        await field.RefreshAsync();
        Check(field.FloorAt(corner, 9).LinkAt(corner)?.ToHeight == 3 && field.FloorAt(corner, 3).LinkAt(corner) == null);

        var (hero, level) = (corner, 9.0);
        var walk = await room.WatchPathAsync(new() { From = Place.At(hero, level), To = Place.At(goal, 0), Smooth = true, FollowGround = true });
        Check(!walk.Advance(ref hero, ref level, 1) && walk.Link?.Id == "ladder" && level == 9);
        for (level = walk.LinkEndHeight; !walk.Advance(ref hero, ref level, 0.3);)
            Check(walk.Link == null && Math.Abs(field.FloorAt(hero, level).HeightAt(hero) - level) < 0.4);
        Check(level == 0);
    }

    /// <summary>Look-ups give the daemon's own answers, and allocate nothing.</summary>
    private static async Task CheckFloorSamples(Room room, LocalField field, Random random)
    {
        var points = Enumerable.Range(0, 3000).Select(_ => new Vector(22 * random.NextDouble() - 1, random.Next(-8, 136) / 8.0)).ToArray();
        var heights = points.Select(_ => 12 * random.NextSingle() - 1).ToArray();
        var request = new SampleFieldRequest { Field = field.Name, Smooth = true, Points = points.SelectMany(p => new[] { p.X, p.Y }).ToList() };
        foreach (float height in heights) request.Heights.Add(height);
        var samples = await room.SampleFieldAsync(request);
        long before = 0;
        for (int i = 0; i < points.Length; i++)
        {
            var (unit, height) = (points[i], (double)heights[i]);
            var floor = field.FloorAt(unit, height);
            var way = floor.Steer(unit);
            Check(way.X == samples.Directions[2 * i] && way.Y == samples.Directions[2 * i + 1]);
            Check(floor.DistanceAt(unit) == (float)samples.Distances[i]);
            height = floor.HeightAt(unit);
            field.Advance(ref unit, ref height, 5);
            Check(!floor.IsReachable(points[i]) || Math.Abs(field.FloorAt(unit, height).HeightAt(unit) - height) < 0.2);
            if (i == 500) before = GC.GetAllocatedBytesForCurrentThread(); // static tables are made on first use
        }
        Check(GC.GetAllocatedBytesForCurrentThread() == before);
    }
}
