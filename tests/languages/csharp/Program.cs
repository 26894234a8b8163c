// Runs one scenario against a daemon: Game SCENARIO ADDRESS [CERTIFICATE]. It asks the test that
// started it for outages by printing a word, and waits for a line in return.
using System;
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Security.Cryptography.X509Certificates;
using System.Threading;
using System.Threading.Tasks;
using Navd;
using Navd.V1;

internal static partial class Program
{
    private static async Task Main(string[] args)
    {
        var options = new NavOptions { Address = args[1] };
        if (args.Length > 2)
        {
            string expected = new X509Certificate2(args[2]).GetCertHashString();
            options.ConfigureWebSocket = socket =>
                socket.RemoteCertificateValidationCallback = (_, seen, _, _) => seen?.GetCertHashString() == expected;
        }
        using var nav = await NavClient.ConnectAsync(options);
        var faults = new ConcurrentQueue<Exception>();
        nav.Faulted += faults.Enqueue;
        await (args[0] switch
        {
            "calls" => Calls(nav, options),
            "room" => RoomParts(nav, options),
            "floors" => Floors(nav),
            "kill" => ThroughKills(nav),
            "loss" => Losses(nav, options),
            "cluster" => Cluster(nav),
            _ => throw new ArgumentException(args[0]),
        });
        if (!faults.IsEmpty) throw new AggregateException(faults);
    }

    private static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "")
    {
        if (!holds) throw new InvalidOperationException($"expected {what}");
    }

    private static async Task Fails(string code, Func<Task> call)
    {
        try
        {
            await call();
        }
        catch (Exception error) when (code == (error is OperationCanceledException ? "cancelled" : (error as NavException)?.Code))
        {
            return;
        }
        throw new InvalidOperationException($"expected a failure with {code}");
    }

    private static async Task Until(Func<bool> condition, [CallerArgumentExpression(nameof(condition))] string what = "")
    {
        for (int tries = 0; !condition(); tries++, await Task.Delay(10)) Check(tries < 6000, what);
    }

    private static Task Stage(string outage) => Task.Run(() =>
    {
        Console.WriteLine(outage);
        Console.ReadLine();
    });

    private static EditOp Tower(string id, int col, int row) =>
        new() { PutObstacle = new() { Id = id, Shape = new() { Cells = new() { Col = col, Row = row } } } };

    /// <summary>Runs what is posted to it only when pumped, as a game engine does between frames.</summary>
    private sealed class FrameContext : SynchronizationContext
    {
        private readonly ConcurrentQueue<Action> _posted = new();

        public bool HasWork => !_posted.IsEmpty;

        public override void Post(SendOrPostCallback callback, object? state) => _posted.Enqueue(() => callback(state));

        public void Pump()
        {
            while (_posted.TryDequeue(out var action)) action();
        }
    }
}
