using System;
using System.Collections.Generic;
using System.Threading;
using Navd.V1;

namespace Navd
{
    /// <summary>
    /// Ties a room to its grid: renews the TTL, follows the events, and holds calls through an outage.
    /// On each new connection the first event's epoch shows whether the grid is still the room's own.
    /// Callers hold the client's lock.
    /// </summary>
    internal sealed class RoomLink : IDisposable
    {
        private const int TouchesPerTtl = 3;

        private readonly NavClient _client;
        private readonly Channel _channel;
        private readonly Room _room;
        private readonly Queue<Call> _calls = new(); // in the order made; some may have finished
        private readonly Timer _keepAlive, _outageTimer;
        private Connection? _verified;
        private Call? _subscription;
        private NavException? _outage;
        private bool _hasFailed; // a subscription has, so events may have been missed

        /// <summary>What calls fail with at once: after a long outage, or for good.</summary>
        private NavException? _refusal;

        public RoomLink(NavClient client, Channel channel, Room room)
        {
            _client = client;
            _channel = channel;
            _room = room;
            _verified = channel.IsUp ? channel.Connection : null;
            double touchMs = Math.Clamp(1000 * room.Info.TtlSeconds / TouchesPerTtl, 1, int.MaxValue);
            int period = room.Info.TtlSeconds > 0 ? (int)touchMs : Timeout.Infinite;
            _keepAlive = new Timer(_ => Touch(), null, period, period);
            _outageTimer = new Timer(_ => GiveUp());
            channel.Rooms.Add(this);
            Subscribe();
        }

        public bool IsReady => _verified is { EndReason: null };

        public bool IsStopped { get; private set; }

        public void Send(Call call)
        {
            while (_calls.Count > 0 && _calls.Peek().IsFinished) _calls.Dequeue();
            if (_refusal != null) call.Fail(_refusal);
            else _calls.Enqueue(call);
            if (IsReady) _verified!.Send(call);
        }

        /// <summary>Asks for the grid's events, unless they have been asked for.</summary>
        public void Subscribe()
        {
            if (_subscription is { IsFinished: false }) return;
            var request = new StreamEventsRequest { Grid = _room.Name };
            _subscription = new Call<Event>(request) { IsBackground = true, Pushed = OnEvent, Replied = OnGone, Failed = OnFailure };
            _channel.Send(_subscription);
        }

        private void OnOutage(NavException reason)
        {
            if (_outage == null) _outageTimer.Change(_client.Options.OutageTimeout, Timeout.InfiniteTimeSpan);
            _outage = reason;
        }

        /// <summary>Fails the calls that wait, and all later ones. Those in flight still get their answers.</summary>
        public void Stop(NavException reason)
        {
            IsStopped = true;
            _verified = null;
            _channel.Rooms.Remove(this);
            _subscription?.Cancel();
            Refuse(reason);
            Dispose();
        }

        public void Dispose()
        {
            _keepAlive.Dispose();
            _outageTimer.Dispose();
        }

        private void Refuse(NavException reason)
        {
            _refusal = reason;
            foreach (var call in _calls)
            {
                call.SurvivesLoss = false;
                if (call.Connection == null) call.Fail(reason);
            }
            _calls.Clear();
        }

        private void OnEvent(Event each)
        {
            if (IsStopped) return;
            if (each.Epoch != _room.Info.Epoch) _room.Lose("the daemon has another grid of that name");
            else if (each.Kind == EventKind.Opened) OnOpened();
            else _room.Changed(each);
        }

        private void OnOpened()
        {
            bool hasMissedEvents = _hasFailed;
            _hasFailed = false;
            _outage = _refusal = null;
            _outageTimer.Change(Timeout.Infinite, Timeout.Infinite);
            _verified = _channel.Connection;
            foreach (var call in _calls)
            {
                if (call.Connection == null) _verified.Send(call);
            }
            if (hasMissedEvents) _room.MissedEvents();
        }

        private void OnGone(Event last) =>
            _room.Lose(last.Kind == EventKind.Expired ? "its grid expired" : "its grid was deleted");

        private void OnFailure(NavException error)
        {
            if (IsStopped) return;
            _hasFailed = true;
            if (error.Code == "not_found") _room.Lose("the daemon no longer has its grid");
            else _client.Report(error);
            if (!IsStopped && !IsReady) OnOutage(error);
        }

        private void Touch()
        {
            lock (_client.Gate)
            {
                if (IsReady) _verified!.Send(new Call<Grid>(new GetGridRequest { Grid = _room.Name }) { IsBackground = true });
            }
        }

        private void GiveUp()
        {
            lock (_client.Gate)
            {
                if (_outage != null && !IsStopped) Refuse(_outage);
            }
        }
    }
}
