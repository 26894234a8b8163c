using System;
using System.Net.WebSockets;
using System.Threading;

namespace Navd
{
    /// <summary>How to connect. The client keeps a copy.</summary>
    public sealed class NavOptions
    {
        private const int MostConnections = 4096;

        /// <summary>HOST:PORT, unix:PATH, or a ws:// or wss:// URL.</summary>
        public string Address { get; set; } = Environment.GetEnvironmentVariable("NAVD_ADDRESS") ?? "127.0.0.1:7420";

        /// <summary>A bearer token.</summary>
        public string Token { get; set; } = Environment.GetEnvironmentVariable("NAVD_TOKEN") ?? "";

        /// <summary>Keep trying the first connection for this long.</summary>
        public TimeSpan Wait { get; set; }

        /// <summary>The deadline of each of your calls, once the daemon has it. Zero for none.</summary>
        public TimeSpan CallTimeout { get; set; }

        /// <summary>A daemon that answers nothing for this long counts as gone.</summary>
        public TimeSpan Silence { get; set; } = TimeSpan.FromSeconds(10);

        /// <summary>How long into an outage a room's calls wait for it to end.</summary>
        public TimeSpan OutageTimeout { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>For a WebSocket: the most connections, which must match the proxy's slots.</summary>
        public int Connections { get; set; } = 64;

        /// <summary>Sets up each WebSocket, such as to trust a certificate.</summary>
        public Action<ClientWebSocketOptions>? ConfigureWebSocket { get; set; }

        /// <summary>Where events are raised. With none, they are raised on the thread pool.</summary>
        public SynchronizationContext? Context { get; set; } = SynchronizationContext.Current;

        internal bool IsWebSocket =>
            Address.StartsWith("ws://", StringComparison.Ordinal) || Address.StartsWith("wss://", StringComparison.Ordinal);

        internal NavOptions CheckedCopy()
        {
            if (Connections is < 1 or > MostConnections)
                throw new NavException("invalid_argument", $"Connections must be from 1 to {MostConnections}");
            CheckSpan(nameof(CallTimeout), CallTimeout, 0);
            CheckSpan(nameof(OutageTimeout), OutageTimeout, 0);
            CheckSpan(nameof(Silence), Silence, 4);
            return (NavOptions)MemberwiseClone();
        }

        private static void CheckSpan(string name, TimeSpan span, int leastMs)
        {
            if (span.TotalMilliseconds < leastMs || span.TotalDays > 24)
                throw new NavException("invalid_argument", $"{name} must be from {leastMs} ms to 24 days");
        }
    }
}
