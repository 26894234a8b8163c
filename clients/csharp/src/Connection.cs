using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>One connection of the stream protocol. Callers hold the client's lock.</summary>
    internal sealed class Connection : IReceiver, IDisposable
    {
        // The tags of stream.proto.
        private const uint IdTag = 8, MethodTag = 18, RequestTag = 26, TimeoutTag = 32, CancelTag = 40, TokenTag = 50;
        private const uint ReplyTag = 18, ErrorTag = 26, EventTag = 34;

        private readonly object _gate;
        private readonly NavOptions _options;
        private readonly Transport _transport;
        private readonly Dictionary<uint, Call> _pending = new();
        private Writer _output = new(), _writing = new();
        private bool _isWriting = true; // or still opening
        private uint _lastId;
        private volatile int _silentTicks;

        // The daemon still answers what it has read. This goes to the calls that are then left.
        private NavException? _refusal;

        public Connection(object gate, NavOptions options, string key)
        {
            _gate = gate;
            _options = options;
            _transport = options.IsWebSocket ? new WebSocketTransport(options, key) : new SocketTransport(options.Address);
            // The token goes in a frame that cancels no request, which is small and has no answer.
            if (options.Token != "") SendCancel(1, options.Token);
        }

        /// <summary>Why it has ended; null while it is open.</summary>
        public NavException? EndReason { get; private set; }

        public IEnumerable<Call> Pending => _pending.Values;

        /// <summary>Opens the connection and reads from it until it ends. It takes the lock itself.</summary>
        public async Task RunAsync()
        {
            Exception? cause = null;
            try
            {
                await _transport.OpenAsync().ConfigureAwait(false);
                _ = WriteAsync();
                await _transport.ReadAsync(this).ConfigureAwait(false);
            }
            catch (Exception error)
            {
                cause = error;
            }
            lock (_gate) Lose(cause?.GetBaseException().Message ?? "the connection was closed", cause);
        }

        public void Send(Call call)
        {
            if (EndReason != null) Abandon(call);
            if (EndReason != null || call.IsFinished) return;
            do _lastId = _lastId % int.MaxValue + 1;
            while (!_pending.TryAdd(_lastId, call));
            call.Id = _lastId;
            call.Connection = this;
            int start = BeginFrame(call.Id);
            _output.UInt32(MethodTag);
            _output.String(call.Method);
            _output.UInt32(RequestTag);
            _output.Bytes(call.Request);
            _output.UInt32(TimeoutTag);
            _output.UInt32(call.TimeoutMs);
            FinishFrame(start);
        }

        public void SendCancel(uint id, string token = "")
        {
            int start = BeginFrame(id);
            _output.UInt32(CancelTag);
            _output.Bool(true);
            _output.UInt32(TokenTag);
            _output.String(token);
            FinishFrame(start);
        }

        /// <summary>Four make up NavOptions.Silence. They are counted, so that a pause of this process is not blamed on the daemon.</summary>
        public void Tick()
        {
            int ticks = _silentTicks++;
            if (ticks == 1) Send(new Call<CheckHealthResponse>(new CheckHealthRequest()) { IsBackground = true });
            if (ticks == 4) Lose($"it was silent for {_options.Silence.TotalMilliseconds} ms", null);
        }

        public void Dispose() => End(NavClient.Closed());

        void IReceiver.OnActivity() => _silentTicks = 0;

        void IReceiver.OnFrame(ArraySegment<byte> frame)
        {
            var reader = new Reader(frame);
            uint id = 0, kind = 0;
            int body = 0;
            while (reader.HasMore)
            {
                uint tag = reader.UInt32();
                if (tag is ReplyTag or ErrorTag or EventTag) (kind, body) = (tag, reader.At);
                if (tag == IdTag) id = reader.UInt32();
                else reader.Skip(tag);
            }
            reader.At = body;
            lock (_gate) Answer(id, kind, reader);
        }

        private static NavException ReadError(Reader reader)
        {
            var error = reader.Message(new Error());
            return new NavException(error.Code, error.Message);
        }

        private void Answer(uint id, uint kind, Reader reader)
        {
            if (id == 0 && kind == ErrorTag) _refusal = ReadError(reader);
            if (kind == 0 || !_pending.TryGetValue(id, out var call)) return;
            if (kind == EventTag) call.OnEvent(reader);
            else if (kind == ReplyTag) call.OnReply(reader);
            else call.Fail(ReadError(reader));
            if (!call.IsFinished) return;
            call.Connection = null;
            _pending.Remove(id);
        }

        private void Lose(string why, Exception? cause) =>
            End(_refusal ?? new NavException("unavailable", $"navd at {_options.Address} is unavailable: {why}", cause));

        private void End(NavException reason)
        {
            if (EndReason != null) return;
            EndReason = reason;
            var calls = _pending.Values.ToList();
            _pending.Clear();
            foreach (var call in calls) Abandon(call);
            _transport.Dispose();
        }

        // A call that the daemon refused by ending the connection would end the next one too.
        private void Abandon(Call call)
        {
            call.Connection = null;
            if (!call.SurvivesLoss || call.IsCancelled || !EndReason!.IsOutage) call.Fail(EndReason!);
        }

        private int BeginFrame(uint id)
        {
            int start = _output.Size;
            _output.Add(Transport.LengthSize);
            _output.UInt32(IdTag);
            _output.UInt32(id);
            return start;
        }

        private void FinishFrame(int start)
        {
            BinaryPrimitives.WriteInt32LittleEndian(_output.Buffer.AsSpan(start), _output.Size - start - Transport.LengthSize);
            if (_isWriting) return;
            _isWriting = true;
            _ = WriteAsync();
        }

        /// <summary>Frames that are made while one write is under way leave together in the next.</summary>
        private async Task WriteAsync()
        {
            try
            {
                while (TakeOutput()) await _transport.WriteAsync(_writing.Written).ConfigureAwait(false);
            }
            catch (Exception)
            {
                // Nothing more is written. Reading ends too, after any refusal that explains why.
            }
        }

        private bool TakeOutput()
        {
            lock (_gate)
            {
                _writing.Clear();
                (_writing, _output) = (_output, _writing);
                return _isWriting = _writing.Size > 0;
            }
        }
    }
}
