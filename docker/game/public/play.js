// Draws the room's state and sends clicks. The page never talks to navd.
/* global Colyseus */
const CELL = 64;
const $ = (id) => document.getElementById(id);
const say = (text) => ($("notice").textContent = text);
const board = $("board");
const pen = board.getContext("2d");

function square({ x, y }, side, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x - side / 2, y - side / 2, side, side);
}

function disc({ x, y }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function beam(from, to) {
  Object.assign(pen, { strokeStyle: "#bfe3ff", lineWidth: 0.05 });
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}

function draw(state, me) {
  const { cols, cells, creeps } = state;
  Object.assign(board, { width: cols * CELL, height: (cells.length / cols) * CELL });
  pen.scale(CELL, CELL);
  cells.forEach((cost, index) => {
    const centre = { x: (index % cols) + 0.5, y: Math.floor(index / cols) + 0.5 };
    square(centre, cost ? 0.96 : 1, cost ? "#222a36" : "#5b6678");
  });
  square(state.spawn, 0.96, "#7a2e3b");
  square(state.base, 0.96, "#2a9d6f");
  state.towers.forEach((tower) => {
    square(tower, 0.8, "#4aa3f0");
    if (creeps.has(tower.target)) beam(tower, creeps.get(tower.target));
  });
  creeps.forEach((creep) => disc(creep, 0.12 + 0.2 * Math.max(creep.health, 0), "#ff5d73"));
  state.defenders.forEach((defender) => disc(defender, 0.3, "#7be0ad"));
  state.heroes.forEach((hero, id) => disc(hero, 0.3, id === me ? "#ffd166" : "#e8ecf1"));

  $("gold").textContent = state.gold;
  $("lives").textContent = state.lives;
  $("start").disabled = state.phase !== "building";
  if (state.phase === "lost") say("The base has fallen. Reload to play again.");
}

function play(room) {
  const send = (type, event) => {
    event.preventDefault();
    const size = board.clientWidth / room.state.cols;
    say("");
    room.send(type, { col: Math.floor(event.offsetX / size), row: Math.floor(event.offsetY / size) });
  };
  board.onclick = (event) => send($("tools").tool.value, event);
  board.oncontextmenu = (event) => send("walk", event);
  $("start").onclick = () => room.send("start");
  room.onStateChange((state) => draw(state, room.sessionId));
  room.onMessage("refused", say);
  room.onLeave(() => say("The server has gone."));
}

new Colyseus.Client(location.origin)
  .joinOrCreate("match")
  .then(play, (error) => say(`Cannot join: ${error.message}`));
