using System;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>One request on its way to its answer. Its members are used under the client's lock.</summary>
    internal abstract class Call
    {
        [ThreadStatic]
        private static Writer? _scratch;

        protected Call(string method, byte[] request)
        {
            Method = method;
            Request = request;
        }

        public string Method { get; }

        public byte[] Request { get; }

        public uint TimeoutMs { get; set; }

        /// <summary>The connection that it was sent on and awaits its answer from, if any.</summary>
        public Connection? Connection { get; set; }

        public uint Id { get; set; }

        public bool IsFinished { get; protected set; }

        public bool IsCancelled { get; private set; }

        /// <summary>Whether it stays unfinished when its connection is lost, to be sent again.</summary>
        public bool SurvivesLoss { get; set; }

        public static byte[] Encode<TReply>(Request<TReply> request, Grid? room = null)
            where TReply : ApiMessage, new()
        {
            var writer = _scratch ??= new Writer();
            try
            {
                request.WriteTo(writer);
                if (room != null) request.WriteRoomFields(writer, room.Name, room.Epoch);
                return writer.Written.ToArray();
            }
            finally
            {
                writer.Clear();
            }
        }

        public abstract void OnReply(Reader reader);

        public abstract void OnEvent(Reader reader);

        public abstract void Fail(NavException error);

        /// <summary>A call that has been sent still gets its answer, which says whether it was applied.</summary>
        public void Cancel()
        {
            IsCancelled = true;
            if (Connection != null) Connection.SendCancel(Id);
            else if (Id == 0) Fail(new NavException("canceled", "the call was cancelled"));
            else Fail(new NavException("unavailable", "the call was cancelled during an outage, and may have been applied"));
        }
    }

    internal sealed class Call<TReply> : Call
        where TReply : ApiMessage, new()
    {
        // Continuations must not run under the lock, or on the thread that reads the socket.
        private readonly TaskCompletionSource<TReply> _outcome = new(TaskCreationOptions.RunContinuationsAsynchronously);
        private CancellationToken _token;
        private CancellationTokenRegistration _registration;

        public Call(Request<TReply> request, Grid? room = null)
            : base(request.Method, Encode(request, room))
        {
        }

        public Task<TReply> Task => _outcome.Task;

        // These run under the lock as the frames are read, so before any continuation of the task.
        public Action<TReply>? Replied { get; set; }

        public Action<TReply>? Pushed { get; set; }

        public Action<NavException>? Failed { get; set; }

        /// <summary>For a call whose task nobody awaits.</summary>
        public bool IsBackground { get; set; }

        public void CancelOn(object gate, CancellationToken token)
        {
            if (!token.CanBeCanceled) return;
            _token = token;
            _registration = token.Register(() =>
            {
                lock (gate) Cancel();
            });
        }

        public override void OnReply(Reader reader)
        {
            var reply = reader.Message(new TReply());
            Finish();
            Replied?.Invoke(reply);
            _outcome.SetResult(reply);
        }

        public override void OnEvent(Reader reader) => Pushed?.Invoke(reader.Message(new TReply()));

        public override void Fail(NavException error)
        {
            if (IsFinished) return;
            Finish();
            Failed?.Invoke(error);
            if (IsBackground || (IsCancelled && error.Code == "canceled")) _outcome.SetCanceled();
            else _outcome.SetException(error);
        }

        private void Finish()
        {
            IsFinished = true;
            // Disposing waits for a running callback, and that callback waits for the lock.
            if (_token.CanBeCanceled) ThreadPool.QueueUserWorkItem(call => call._registration.Dispose(), this, true);
        }
    }
}
