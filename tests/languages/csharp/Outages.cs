using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Navd;
using Navd.V1;

internal static partial class Program
{
    /// <summary>The daemon has a data folder.</summary>
    private static async Task ThroughKills(NavClient nav)
    {
        int outages = 0, returns = 0;
        nav.Disconnected += _ => outages++;
        nav.Reconnected += () => returns++;
        var room = await nav.CloneAsync("valley", "room");
        var field = await room.FieldAsync(new PutFieldRequest { Field = "f", Goals = { new() { At = Place.InCell(23, 3) } } });
        var walk = await room.WatchPathAsync(new() { From = Place.InCell(20, 0), To = Place.InCell(23, 0) });
        var crowd = (await room.CreateCrowdAsync(new() { Crowd = "c" })).Add(1, Place.InCell(0, 3)).Follow(new uint[] { 1 }, "f");

        // Edits and steps are in flight at each kill, and each must apply once, in order.
        var edits = new List<Task<EditResponse>>();
        for (int kills = 1; kills <= 2; kills++)
        {
            for (var restart = Stage("restart"); !restart.IsCompleted || returns < kills; await crowd.StepAsync(0.001))
            {
                for (int i = 0; i < 20; i++) edits.Add(room.EditAsync(new[] { Tower("t", i % 4, 12) }));
            }
        }
        var revisions = (await Task.WhenAll(edits)).Select(edit => (int)edit.Revision);
        Check(revisions.SequenceEqual(Enumerable.Range(2, edits.Count)));
        Check(crowd.Tick == (ulong)edits.Count / 20 && (await room.GetCrowdAsync(new() { Crowd = "c" })).Tick == crowd.Tick);
        Check(outages == 2 && !room.IsLost && walk.IsStale);

        await Stage("kill");
        await Until(() => !room.IsReady);
        await Fails("unavailable", () => nav.GetInfoAsync());
        await Fails("cancelled", () => room.EditAsync(new[] { Tower("never", 1, 1) }, new CancellationTokenSource(10).Token));
        var waiting = room.EditAsync(new[] { Tower("late", 2, 2) });
        Check(field.IsReachable(new(2.5, 2.5)));
        await Stage("restart");
        await waiting;
        await Until(() => !field.IsReachable(new(2.5, 2.5)));
        Check((await room.GetGridAsync()).Obstacles == 2);
    }

    /// <summary>The daemon has no data folder.</summary>
    private static async Task Losses(NavClient nav, NavOptions options)
    {
        var kept = await nav.CloneAsync("valley", "kept", ttlSeconds: 2);
        (await nav.CloneAsync("valley", "left", ttlSeconds: 2.5)).Release();
        Check((await nav.StreamEventsAsync("left", _ => { })).Kind == EventKind.Expired && !kept.IsLost);
        await nav.DeleteGridAsync(new() { Grid = "kept" });
        await Until(() => kept.IsLost);

        var hasty = new NavOptions { Address = options.Address, Silence = TimeSpan.FromSeconds(1), OutageTimeout = TimeSpan.FromMilliseconds(50) };
        using var impatient = await NavClient.ConnectAsync(hasty);
        var level = await impatient.OpenAsync("valley");
        await Stage("pause");
        await Fails("unavailable", () => level.GetGridAsync());
        await Stage("resume");
        await Until(() => level.IsReady);
        await level.GetGridAsync();

        var room = await nav.CloneAsync("valley", "room");
        var lost = new TaskCompletionSource<NavException>();
        room.Lost += lost.SetResult;
        await Stage("kill");
        var waiting = room.EditAsync(new[] { Tower("t", 1, 1) });
        await Stage("restart");
        await Fails("data_loss", () => waiting);
        Check((await lost.Task).Code == "data_loss");
        await Until(() => level.IsLost); // it was loaded again, under another epoch
    }

    private static async Task Cluster(NavClient nav)
    {
        var rooms = await Task.WhenAll(Enumerable.Range(0, 150).Select(i => nav.CloneAsync("valley", $"room-{i}")));
        for (int i = 0; i < 9; i++) await (await nav.CloneAsync(rooms[i].Name, "twin")).DisposeAsync();
        Console.WriteLine("inspect");
        int expected = int.Parse(Console.ReadLine()!);
        await Until(() => rooms.Count(room => room.IsLost) == expected && nav.IsConnected);
        foreach (var room in rooms) await (room.IsLost ? await nav.CloneAsync("valley", room.Name) : room).EditAsync(new[] { Tower("t", 1, 1) });
    }
}
