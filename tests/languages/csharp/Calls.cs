using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Navd;
using Navd.V1;

internal static partial class Program
{
    private static async Task Calls(NavClient nav, NavOptions options)
    {
        await Fails("unauthenticated", () => NavClient.ConnectAsync(new NavOptions { Address = options.Address, Token = "wrong" }));
        await Fails("invalid_argument", () => NavClient.ConnectAsync("no port"));
        await Fails("not_found", () => nav.GetGridAsync(new() { Grid = "none" }));
        Check((await nav.GetInfoAsync()).Limits["maxPipeline"] == 1024);

        var costs = Enumerable.Range(0, 1024 * 1024).Select(i => (byte)(1 + i % 7)).ToArray();
        var definition = new PutGridRequest { Grid = "large", Cols = 1024, Rows = 1024, CostBytes = costs, FirstCell = new() { Col = -5 } };
        var room = await nav.CreateAsync(definition);
        var cells = await room.GetCellsAsync();
        Check(cells.Col == -5 && cells.CostFloats.Length == 4 * costs.Length && BitConverter.ToSingle(cells.CostFloats.AsSpan(^4)) == costs[^1]);
        var path = await room.FindPathAsync(new FindPathRequest { From = Place.InCell(-5, 0), To = Place.InCell(-4, 0), Output = FindPathRequestOutput.Cells });
        Check(path.Status == PathStatus.Found && path.Cost == 2 && path.Cells.SequenceEqual(new[] { -5, 0, -4, 0 }));
        await Fails("invalid_argument", () => room.EditAsync(new[] { new EditOp { PutObstacle = new(), RemoveObstacle = new() } }));

        var edits = await Task.WhenAll(Enumerable.Range(0, 1500).Select(i => room.EditAsync(new[] { Tower("t", i % 100, 9) })));
        Check(edits.Select(edit => (int)edit.Revision).SequenceEqual(Enumerable.Range(2, 1500)));
        await Parallel.ForAsync(0, 200, async (i, cancel) => Check((await room.FindPathAsync(Place.InCell(i, 0), Place.InCell(i, 1), cancel)).Points[0] == i + 0.5));

        var query = new FindPathRequest { From = Place.InCell(0, 0), To = Place.InCell(1000, 1000), Output = FindPathRequestOutput.Cost };
        var endless = new FindPathsRequest { Queries = Enumerable.Repeat(query, 9000).ToList() };
        await Fails("cancelled", () => room.FindPathsAsync(endless, new CancellationTokenSource(20).Token));
        await Fails("cancelled", () => room.EditAsync(new[] { Tower("never", 1, 1) }, new CancellationToken(true)));
        Check((await room.GetGridAsync()).Obstacles == 1);
        using var hasty = await NavClient.ConnectAsync(new NavOptions { Address = options.Address, CallTimeout = TimeSpan.FromMilliseconds(300), Wait = TimeSpan.FromSeconds(60) });
        endless.Grid = room.Name;
        await Fails("deadline_exceeded", () => hasty.FindPathsAsync(endless));

        await room.DisposeAsync();
        await Fails("canceled", () => room.GetGridAsync());
        await Fails("not_found", () => nav.GetGridAsync(new() { Grid = "large" }));
    }

    private static async Task RoomParts(NavClient nav, NavOptions options)
    {
        var room = await nav.CloneAsync("valley", "room");
        var (start, goal) = (new Vector(0.5, 3.5), new Vector(23.5, 3.5));
        foreach (bool anyAngle in new[] { false, true })
        {
            var field = await room.FieldAsync(new PutFieldRequest { Field = "f", Goals = { new() { At = goal } }, AnyAngle = anyAngle, Radius = 0.3 });
            await CheckSamples(room, field);
            var edit = await nav.EditAsync(new() { Grid = room.Name, Ops = { Tower("other", 14, anyAngle ? 2 : 3) } });
            await Until(() => field.Revision == edit.Revision);
            await CheckSamples(room, field);
            var creep = start;
            for (int steps = 0; !field.Advance(ref creep, 0.7); steps++) Check(steps < 99 && field.IsReachable(creep));
            Check(creep.X == goal.X && creep.Y == goal.Y && field.DistanceAt(new(double.NaN, 1e300)) == -1);
        }

        foreach (var layout in new[] { GridLayout.HexOddRows, GridLayout.HexEvenCols })
        {
            await nav.PutGridAsync(new() { Grid = $"{layout}", Cols = 20, Rows = 12, Layout = layout, LineSpacing = 0.75 });
            var isle = await nav.OpenAsync($"{layout}");
            await CheckSamples(isle, await isle.FieldAsync(new PutFieldRequest { Field = "f", Goals = { new() { At = start } } }));
        }

        var hero = start;
        var walk = await room.WatchPathAsync(new() { From = hero, To = goal });
        var replanned = new TaskCompletionSource<Task>();
        walk.WentStale += path => replanned.SetResult(path.ReplanAsync(hero));
        double cost = walk.Current.Cost;
        Check(!walk.Advance(ref hero, 1) && hero.X > start.X);
        await room.EditAsync(new[] { Tower("gap", 5, 3) });
        await replanned.Task.Unwrap();
        Check(!walk.IsStale && walk.Current.Cost > cost && walk.Advance(ref hero, 99) && hero.X == goal.X);
        walk.Release();

        var crowd = await room.CreateCrowdAsync(new() { Crowd = "c" });
        crowd.Add(1, start).Add(2, goal).MoveTo(new uint[] { 7 }, goal).MoveTo(new uint[] { 1 }, Place.At(2.5, 3.5));
        await Fails("invalid_argument", () => crowd.StepAsync(0.1));
        while (!(await crowd.StepAsync(0.1)).Any(each => each is { Id: 1, Kind: AgentEventKind.Arrived })) Check(crowd.Tick < 99);
        await crowd.Remove(new uint[] { 2 }).StepAsync(0.1);
        Check(crowd.Agents.Single().Value.Position.X > 2);

        await CheckContext(options);
    }

    /// <summary>Look-ups give the daemon's own answers, and allocate nothing.</summary>
    private static async Task CheckSamples(Room room, LocalField field)
    {
        var random = new Random(1);
        var points = Enumerable.Range(0, 2000).Select(_ => new Vector(26 * random.NextDouble() - 1, random.Next(-8, 112) / 8.0)).ToArray();
        foreach (bool smooth in new[] { false, true })
        {
            var request = new SampleFieldRequest { Field = field.Name, Smooth = smooth, Points = points.SelectMany(p => new[] { p.X, p.Y }).ToList() };
            var samples = await room.SampleFieldAsync(request);
            var (ways, distances) = (samples.Directions, samples.Distances);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < points.Length; i++)
            {
                var (unit, way) = (points[i], smooth ? field.Steer(points[i]) : field.DirectionAt(points[i]));
                Check(way.X == ways[2 * i] && way.Y == ways[2 * i + 1]);
                Check(field.DistanceAt(unit) == (float)distances[i] && field.LinkAt(unit) == null);
                field.Advance(ref unit, 2);
                if (i == 500) before = GC.GetAllocatedBytesForCurrentThread(); // static tables are made on first use
            }
            Check(GC.GetAllocatedBytesForCurrentThread() == before);
        }
    }

    private static async Task CheckContext(NavOptions options)
    {
        var frames = new FrameContext();
        using var nav = await NavClient.ConnectAsync(new NavOptions { Address = options.Address, Context = frames });
        var room = await nav.OpenAsync("room");
        var field = await room.FieldAsync("f");
        bool hasChanged = false;
        field.Changed += _ => hasChanged = true;
        await room.EditAsync(new[] { Tower("late", 1, 1) });
        await Until(() => frames.HasWork);
        Check(field.IsReachable(new(1.5, 1.5)));
        await Until(() =>
        {
            frames.Pump();
            return hasChanged;
        });
        Check(!field.IsReachable(new(1.5, 1.5)));
    }
}
