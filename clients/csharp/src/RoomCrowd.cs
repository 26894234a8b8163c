using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Navd.V1;

namespace Navd
{
    /// <summary>An agent as of the last step. The same object is updated by every step.</summary>
    public sealed class Agent
    {
        internal Agent(uint id) => Id = id;

        public uint Id { get; }

        public Vector Position { get; internal set; }

        /// <summary>0 on a grid without heights.</summary>
        public double Height { get; internal set; }

        public Vector Velocity { get; internal set; }

        /// <summary>A unit vector: the way that it last moved.</summary>
        public Vector Facing { get; internal set; }
    }

    /// <summary>A crowd of a room, for one thread at a time. Commands are gathered, and the next step sends them all.</summary>
    public sealed class RoomCrowd
    {
        private readonly Room _room;
        private readonly Dictionary<uint, Agent> _agents = new();
        private List<CrowdCommand> _commands = new();
        private StepCrowdRequest? _unanswered;
        private bool _isStepping;

        internal RoomCrowd(Room room, Crowd state)
        {
            _room = room;
            Name = state.Name;
            Take(state);
        }

        public string Name { get; }

        /// <summary>The last tick that was stepped.</summary>
        public ulong Tick { get; private set; }

        /// <summary>By id, as of the last step.</summary>
        public IReadOnlyDictionary<uint, Agent> Agents => _agents;

        /// <summary>Whether a step would leave at once: none is in flight, and there is no outage.</summary>
        public bool IsIdle => !_isStepping && _room.IsReady;

        /// <summary>Adds any command to the next step.</summary>
        public RoomCrowd Queue(CrowdCommand command)
        {
            _commands.Add(command);
            return this;
        }

        public RoomCrowd Add(uint id, Place at) => Queue(new() { Add = new() { Id = id, At = at } });

        public RoomCrowd MoveTo(IEnumerable<uint> ids, Place to) => Queue(new() { MoveTo = new() { Ids = ids.ToList(), To = to } });

        public RoomCrowd Follow(IEnumerable<uint> ids, string field) => Queue(new() { Follow = new() { Ids = ids.ToList(), Field = field } });

        public RoomCrowd Stop(IEnumerable<uint> ids) => Queue(new() { Stop = new() { Ids = ids.ToList() } });

        public RoomCrowd Remove(IEnumerable<uint> ids) => Queue(new() { Remove = new() { Ids = ids.ToList() } });

        /// <summary>
        /// Sends the commands so far, moves on by `dt` seconds, updates Agents and returns the events.
        /// After a step that may or may not have been made, the next call repeats it in place of its own.
        /// A command that the daemon refuses is dropped, and the others wait for the next step.
        /// </summary>
        public async Task<IReadOnlyList<AgentEvent>> StepAsync(double dt, CancellationToken cancel = default)
        {
            if (_isStepping) throw new InvalidOperationException("a step of this crowd is already in flight");
            var step = _unanswered ?? TakeStep(dt);
            (_unanswered, _isStepping) = (null, true);
            try
            {
                // This resumes on the caller's context, so that Agents changes on the game's own thread.
                var state = await _room.CallAsync(step, cancel);
                foreach (uint id in step.Commands.SelectMany(command => command.Remove?.Ids ?? new())) _agents.Remove(id);
                Take(state);
                return state.Events;
            }
            catch (Exception error)
            {
                Recover(step, error);
                throw;
            }
            finally
            {
                _isStepping = false;
            }
        }

        private static Vector VectorAt(List<float> pairs, int index) => new(pairs[2 * index], pairs[2 * index + 1]);

        private StepCrowdRequest TakeStep(double dt)
        {
            var step = new StepCrowdRequest { Crowd = Name, Tick = Tick + 1, Dt = dt, Commands = _commands, ChangedOnly = true };
            _commands = new();
            return step;
        }

        private void Recover(StepCrowdRequest step, Exception error)
        {
            if (error is OperationCanceledException or NavException { Code: "unavailable" or "deadline_exceeded" })
            {
                _unanswered = step;
                return;
            }
            // If no command is named and dt is not at fault, keeping them might fail every later step.
            var blamed = Regex.Match(error.Message, @"^commands\[(\d+)\]");
            if (blamed.Success) step.Commands.RemoveAt(int.Parse(blamed.Groups[1].Value, CultureInfo.InvariantCulture));
            if (blamed.Success || error.Message.StartsWith("dt", StringComparison.Ordinal)) _commands.InsertRange(0, step.Commands);
        }

        private void Take(Crowd state)
        {
            Tick = state.Tick;
            for (int i = 0; i < state.Ids.Count; i++)
            {
                if (!_agents.TryGetValue(state.Ids[i], out var agent)) _agents[state.Ids[i]] = agent = new Agent(state.Ids[i]);
                agent.Position = VectorAt(state.Positions, i);
                agent.Height = i < state.Heights.Count ? state.Heights[i] : 0;
                agent.Velocity = VectorAt(state.Velocities, i);
                agent.Facing = VectorAt(state.Facings, i);
            }
        }
    }
}
