// What carries a connection's frames: a bare socket, or a WebSocket.
using System;
using System.Buffers.Binary;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Navd
{
    internal interface IReceiver
    {
        /// <summary>Bytes have arrived, though perhaps not a whole frame.</summary>
        void OnActivity();

        /// <summary>The bytes are valid only during this call.</summary>
        void OnFrame(ArraySegment<byte> frame);
    }

    /// <summary>Disposing of one makes whatever it is doing fail.</summary>
    internal abstract class Transport : IDisposable
    {
        /// <summary>Of the little-endian length before each frame on a bare socket.</summary>
        public const int LengthSize = 4;

        protected const int ReadSize = 16 << 10;

        public abstract Task OpenAsync();

        /// <summary>Each of the frames follows its length.</summary>
        public abstract ValueTask WriteAsync(ArraySegment<byte> frames);

        /// <summary>Reads until the other side closes.</summary>
        public abstract Task ReadAsync(IReceiver receiver);

        public abstract void Dispose();
    }

    internal sealed class SocketTransport : Transport
    {
        private static readonly byte[] Preamble = System.Text.Encoding.ASCII.GetBytes("\0navd/1\n");
        private readonly EndPoint _target;
        private readonly Socket _socket;
        private NetworkStream _stream = null!;

        public SocketTransport(string address)
        {
            _target = TargetOf(address);
            _socket = _target is UnixDomainSocketEndPoint
                ? new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified)
                : new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        }

        public override async Task OpenAsync()
        {
            await _socket.ConnectAsync(_target).ConfigureAwait(false);
            _stream = new NetworkStream(_socket);
            await _stream.WriteAsync(Preamble).ConfigureAwait(false);
        }

        public override ValueTask WriteAsync(ArraySegment<byte> frames) => _stream.WriteAsync(frames);

        public override async Task ReadAsync(IReceiver receiver)
        {
            var unread = new Writer();
            bool hasPreamble = false;
            for (int size; (size = await _stream.ReadAsync(unread.Reserve(ReadSize)).ConfigureAwait(false)) > 0;)
            {
                receiver.OnActivity();
                unread.Size += size;
                if (!hasPreamble && unread.Size < Preamble.Length) continue;
                if (!hasPreamble && !unread.Written.AsSpan().StartsWith(Preamble))
                    throw new InvalidDataException("it does not speak the stream protocol");
                TakeFrames(unread, hasPreamble ? 0 : Preamble.Length, receiver);
                hasPreamble = true;
            }
        }

        public override void Dispose() => _socket.Dispose();

        private static EndPoint TargetOf(string address)
        {
            if (address.StartsWith("unix:", StringComparison.Ordinal)) return new UnixDomainSocketEndPoint(address[5..]);
            if (!Uri.TryCreate($"tcp://{address}", UriKind.Absolute, out var url) || url.Port <= 0)
                throw new NavException("invalid_argument", $"the address \"{address}\" is not HOST:PORT, unix:PATH or a ws:// or wss:// URL");
            return IPAddress.TryParse(url.Host, out var ip) ? new IPEndPoint(ip, url.Port) : new DnsEndPoint(url.Host, url.Port);
        }

        private static void TakeFrames(Writer unread, int at, IReceiver receiver)
        {
            while (unread.Size - at >= LengthSize)
            {
                int length = BinaryPrimitives.ReadInt32LittleEndian(unread.Buffer.AsSpan(at));
                if (length > unread.Size - at - LengthSize) break;
                receiver.OnFrame(unread.Written.Slice(at + LengthSize, length));
                at += LengthSize + length;
            }
            unread.Size -= at;
            if (unread.Size == 0) unread.Clear();
            else if (at > 0) Array.Copy(unread.Buffer, at, unread.Buffer, 0, unread.Size);
        }
    }

    internal sealed class WebSocketTransport : Transport
    {
        private readonly Uri _url;
        private readonly ClientWebSocket _socket = new();

        /// <summary>An address without a path means the daemon's own route.</summary>
        public WebSocketTransport(NavOptions options, string key)
        {
            if (!Uri.TryCreate(options.Address, UriKind.Absolute, out var given))
                throw new NavException("invalid_argument", $"the address \"{options.Address}\" is not a valid URL");
            var url = new UriBuilder(given);
            if (url.Path == "/") url.Path = "/v1/stream";
            if (key != "") url.Query = $"{url.Query}&key={Uri.EscapeDataString(key)}".TrimStart('?', '&');
            _url = url.Uri;
            options.ConfigureWebSocket?.Invoke(_socket.Options);
        }

        public override Task OpenAsync() => _socket.ConnectAsync(_url, CancellationToken.None);

        public override async ValueTask WriteAsync(ArraySegment<byte> frames)
        {
            while (frames.Count > 0)
            {
                var frame = frames.Slice(LengthSize, BinaryPrimitives.ReadInt32LittleEndian(frames));
                await _socket.SendAsync(frame, WebSocketMessageType.Binary, true, CancellationToken.None).ConfigureAwait(false);
                frames = frames.Slice(LengthSize + frame.Count);
            }
        }

        public override async Task ReadAsync(IReceiver receiver)
        {
            var message = new Writer();
            while (true)
            {
                var part = await _socket.ReceiveAsync(message.Reserve(ReadSize).AsMemory(), CancellationToken.None).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close) return;
                receiver.OnActivity();
                message.Size += part.Count;
                if (!part.EndOfMessage) continue;
                receiver.OnFrame(message.Written);
                message.Clear();
            }
        }

        public override void Dispose() => _socket.Dispose();
    }
}
