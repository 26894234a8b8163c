// Bench ADDRESS ROUNDS < queries, each a line of four numbers. It prints the microseconds of a round
// trip and the nanoseconds of a look-up, at best, and the bytes that the look-ups allocated.
using System;
using System.Diagnostics;
using System.Linq;
using Navd;
using Navd.V1;

const int LookUps = 5_000_000;
var queries = Console.In.ReadToEnd().Split('\n').Select(line => line.Split(' ').Select(double.Parse).ToArray()).ToArray();
using var nav = await NavClient.ConnectAsync(args[0]);
var room = await nav.OpenAsync("arena");
var field = await room.FieldAsync("goal");
double roundTrip = double.MaxValue, lookUp = double.MaxValue;
long allocated = 0;
for (int round = 0; round < int.Parse(args[1]); round++)
{
    var clock = Stopwatch.StartNew();
    int count = 0;
    for (; clock.ElapsedMilliseconds < 1000; count++)
    {
        double[] query = queries[count % queries.Length];
        var path = await room.FindPathAsync(Place.At(query[0], query[1]), Place.At(query[2], query[3]));
        if (path.Status != PathStatus.Found) throw new InvalidOperationException("expected a path");
    }
    roundTrip = Math.Min(roundTrip, clock.Elapsed.TotalMicroseconds / count);
}

TimeLookUps(field, queries); // the runtime allocates as it loads and compiles
for (int round = 0; round < int.Parse(args[1]); round++)
{
    long before = GC.GetAllocatedBytesForCurrentThread();
    lookUp = Math.Min(lookUp, TimeLookUps(field, queries));
    allocated += GC.GetAllocatedBytesForCurrentThread() - before;
}
Console.WriteLine($"{roundTrip:F1} {lookUp:F1} {allocated}");

// Times DirectionAt, and makes the other look-ups too.
static double TimeLookUps(LocalField field, double[][] queries)
{
    long start = Stopwatch.GetTimestamp();
    double sum = 0;
    for (int i = 0; i < LookUps; i++) sum += field.DirectionAt(new(queries[i % queries.Length][0], queries[i % queries.Length][1])).X;
    double each = Stopwatch.GetElapsedTime(start).TotalNanoseconds / LookUps;
    foreach (double[] query in queries) sum += field.Steer(new(query[0], query[1])).X + field.DistanceAt(new(query[2], query[3]));
    return double.IsFinite(sum) ? each : throw new InvalidOperationException("expected finite answers");
}
