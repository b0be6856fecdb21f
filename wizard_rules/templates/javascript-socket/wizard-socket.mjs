// Checks a server through its real socket, with one client for each seat. This file needs no editing.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { drive } from "./wizard-kit.mjs";
import { Server } from "./wizard-transport.mjs";

const PAUSE = { kind: "pause" };
const MAX_DEFERRAL_MILLISECONDS = 2000; // longer than a debounce, and shorter than a limit on a player's turn
const MAX_PAUSE_MILLISECONDS = 10 * 60 * 1000; // of the server's clock: longer than any animation
const MAX_CLEANUP_MILLISECONDS = 24 * 60 * 60 * 1000; // of the server's clock: covers the expiry of an empty room
const MAX_CLEANUP_TIMER_COUNT = 20; // stops a timer that always starts another
const REAL_EVENT_TIMEOUT_MILLISECONDS = 3000; // the wait for an event when a controlled server has no fake timer
const REAL_EVENT_POLL_MILLISECONDS = 2;

/**
 * Starts a server, and resolves when it listens. It ends with this process. If it cannot start, so does this process.
 *
 * @param {object} options
 * @param {string[]} [options.command] The program and its arguments. The port is in `PORT`, and replaces `{port}`.
 * @param {string} [options.url] The address of a running server, in place of `command`.
 * @param {"websocket" | "socket.io"} [options.transport]
 * @param {string} [options.cwd]
 * @param {object} [options.env] Additional environment variables.
 * @param {number} [options.port] A port that is fixed in the server's code. The free port replaces it.
 * @param {boolean} [options.restart] Whether each game needs a new process.
 * @param {boolean} [options.control] Whether to load wizard-preload.mjs into the server. False unless it runs on Node.
 * @param {"ping" | ((client: Client) => Promise)} [options.barrier] A round trip that follows all earlier messages.
 */
export async function startServer(options) {
  try {
    const server = new Server(options);
    await server.ensureRunning();
    return server;
  } catch (error) {
    console.error(`Error: ${error.message}`);
    process.exit(1);
  }
}

/**
 * Plays one game on `server`. Each function but `read` may be async, and is followed by the barrier.
 *
 * @param {import("./wizard-kit.mjs").Table} table
 * @param {Server} server
 * @param {object} protocol
 * @param {import("./wizard-kit.mjs").Cards} [protocol.cards] With this, cards and suits are the server's own.
 * @param {(game: Game) => any} [protocol.create] Runs before any client connects.
 * @param {(client: Client) => {path?: string}} [protocol.connect] The URL's `path`, and the client library's options.
 * @param {(client: Client) => any} [protocol.join] Runs for each seat in order, once it is connected.
 * @param {(client: Client) => any} [protocol.start] Runs for seat 0, once all have joined.
 * @param {(client: Client, kind: string, value: any) => any} protocol.move
 * @param {(client: Client, message: any) => void} protocol.read Reports to `client.game` what the message says.
 * @param {(client: Client) => any} [protocol.rejoin] Runs in place of `join` on a seat's new connection.
 * @param {(game: Game) => any} [protocol.resume] Ends a pause that no timer ends.
 */
export async function driveSocket(table, server, protocol) {
  const { cards, create, connect, join, start, move, read, rejoin, resume, ...unknown } = protocol;
  const [unknownName] = Object.keys(unknown);
  if (unknownName) throw new Error(`driveSocket has no option ${unknownName}`);
  if (!move || !read) throw new Error("driveSocket needs the functions move and read");
  await server.ensureRunning();
  const session = new Session(table, server, protocol);
  try {
    await session.play();
  } finally {
    await session.close();
  }
}

/** One seat's client. An adapter may keep its own properties on it, such as a token. They survive a rejoin. */
class Client {
  /** The messages that have arrived since the last barrier. */
  inbox = [];

  constructor(game, seat) {
    Object.assign(this, { game, seat });
  }

  /** The client library's own object. */
  get socket() {
    return this.connection.socket;
  }

  /** WebSocket: sends a string or bytes as they are, and any other value as JSON. socket.io: as `emit`. */
  send(...args) {
    if (!this.connection.isOpen) throw new Error(`The server closed the connection of seat ${this.seat}`);
    this.connection.send(...args);
    this.game[SESSION].hasUnsettledMessage = true;
  }
}

const SESSION = Symbol("the session of a game");

/** What the server has said about one game. An adapter may keep its own properties on it. */
class Game {
  /** Unique among all games, for use as the name of a room. */
  id = randomBytes(4).toString("hex").toUpperCase();
  /** The deal, which is reported before each round's first bid. Leave undefined what the server does not send. */
  dealer;
  turned;
  trump;
  #seenKeys = new Set();

  constructor(session, { players, rules }, url) {
    Object.assign(this, { players, rules, url, [SESSION]: session });
    this.clients = Array.from({ length: players }, (_, seat) => new Client(this, seat));
    /** Each seat's current hand. */
    this.hands = this.clients.map(() => []);
  }

  /** The server waits for a `"trump"`, `"bid"` or `"card"` from `seat`. With `"pause"`, it waits for no seat. */
  turn = (kind, seat, offered, sees) => this[SESSION].events.recordTurn({ kind, seat, offered, sees });
  trick = (result) => this[SESSION].events.recordStatement("trick", result);
  scored = (result) => this[SESSION].events.recordStatement("scored", result);
  moved = (seat, kind, value) => this[SESSION].events.recordStatement("moved", seat, kind, value);
  /** The game has ended. Omit `winners` if the server names none. */
  over = (winners) => void Object.assign(this[SESSION], { isOver: true, winners });
  /** The server says that it refused the move. */
  refused = (reason) => void (this[SESSION].refusal = { reason });
  /** The server says that it took the move. */
  accepted = () => void this[SESSION].acceptedCount++;
  /** Returns true only the first time that it is given `key`. */
  once = (key) => !this.#seenKeys.has(key) && Boolean(this.#seenKeys.add(key));
  /** Runs the barrier, and reads the messages. For use between the steps of a `join`. */
  settle = () => this[SESSION].settle();
}

/** Merges what the seats' messages say into one sequence of statements and one pending turn. */
class EventMerger {
  #table;
  #reportedKeys = new Set();
  #batchCounts; // by key: the occurrences that were reported since the barrier
  #seatCounts; // by key: the occurrences in the current seat's messages since the barrier
  #seat;
  #isReplay;
  #turnsBySeat = [];
  batchIndex = 0;
  statementCount = 0;

  constructor(table) {
    this.#table = table;
  }

  startBatch() {
    this.batchIndex++;
    this.#batchCounts = new Map();
  }

  /** Attributes the following calls to `seat`. If `isReplay`, the server may repeat earlier events to that seat. */
  startSeat(seat, isReplay) {
    [this.#seat, this.#isReplay, this.#seatCounts] = [seat, isReplay, new Map()];
  }

  /** Calls `table[type](...args)`, unless another seat has already received this event. */
  recordStatement(type, ...args) {
    const key = JSON.stringify([type, args]);
    const occurrenceCount = (this.#seatCounts.get(key) ?? 0) + 1;
    this.#seatCounts.set(key, occurrenceCount);
    if (occurrenceCount <= (this.#batchCounts.get(key) ?? 0) || (this.#isReplay && this.#reportedKeys.has(key))) return;
    this.#batchCounts.set(key, occurrenceCount);
    this.#reportedKeys.add(key);
    this.statementCount++;
    this.#table[type](...args);
  }

  recordTurn(turn) {
    const previous = this.#turnsBySeat[this.#seat];
    const isRepeated = previous?.kind === turn.kind && previous.seat === turn.seat;
    const { batchIndex } = this;
    this.#turnsBySeat[this.#seat] = { ...turn, firstBatchIndex: isRepeated ? previous.firstBatchIndex : batchIndex, batchIndex };
  }

  /** Forgets the turns of `seat` that were announced up to the batch `batchIndex`, because it has moved. */
  discardTurns(seat, batchIndex) {
    this.#turnsBySeat = this.#turnsBySeat.map((turn) => (turn?.seat === seat && turn.batchIndex <= batchIndex ? undefined : turn));
  }

  /** The newest turn that a seat was told is its own, or else any seat's turn, or else a pause. */
  get pendingTurn() {
    const isMove = (turn) => turn && turn.kind !== "pause";
    const ownTurns = this.#turnsBySeat.filter((turn, seat) => isMove(turn) && turn.seat === seat);
    const candidates = ownTurns.length ? ownTurns : this.#turnsBySeat.filter(isMove);
    return candidates.sort((a, b) => b.firstBatchIndex - a.firstBatchIndex)[0] ?? PAUSE;
  }
}

/** The clients of one game, and the functions that `drive` needs. */
class Session {
  #table;
  #server;
  #protocol;
  #game;
  #connectedClients = [];
  #rejoiningSeat;
  #messageCount = 0;
  hasUnsettledMessage = false;
  acceptedCount = 0;
  isOver = false;
  winners;
  refusal;

  constructor(table, server, protocol) {
    this.#game = new Game(this, table, server.url);
    this.#table = protocol.cards?.translate(table, (seat) => this.#game.hands[seat]) ?? table;
    [this.#server, this.#protocol] = [server, protocol];
    this.events = new EventMerger(this.#table);
  }

  async play() {
    const [game, table, { create, join, start, rejoin }] = [this.#game, this.#table, this.#protocol];
    // Each step is seeded anew, so that a server's retries for an unused room code do not change the deal.
    const seedStep = (step) => this.settle(["seedRandom", `${table.seed} ${step}`]);
    await this.settle(["seedDate", table.seed]);
    await seedStep("create");
    await create?.(game);
    for (const client of game.clients) {
      await seedStep(client.seat);
      await this.#connectClient(client, join);
    }
    await seedStep("start");
    await start?.(game.clients[0]);
    await this.settle();
    await drive(table, {
      turn: () => this.#findTurn(),
      move: (seat, kind, value) => this.#submitMove(seat, kind, value),
      resume: () => this.#endPause(),
      dealt: () => [game.dealer, game.hands, game.turned, game.trump],
      interludes: { rejoin: rejoin && ((seat) => this.#reconnectSeat(seat)) },
    });
    if (this.winners) table.over(this.winners);
  }

  /** Runs the barrier with `action`, and reads the messages, until `read` sends nothing more. Returns the action's result. */
  async settle(action) {
    const result = await this.#server.runBarrier(this.#connectedClients, action);
    this.hasUnsettledMessage = false; // only now, because a barrier function sends messages too
    this.events.startBatch();
    const batch = this.#game.clients.map(({ inbox }) => inbox.splice(0));
    batch.forEach((messages, seat) => {
      this.#messageCount += messages.length;
      this.events.startSeat(seat, seat === this.#rejoiningSeat);
      for (const message of messages) {
        this.#table.shown(seat, message);
        this.#protocol.read(this.#game.clients[seat], message);
      }
    });
    if (this.hasUnsettledMessage) await this.settle();
    return result;
  }

  // Runs `action` and the barrier. A server may defer its response with a timer, so until `hasResponded()` this fires
  // the short timers that the action started. Older timers stay pending, so their events cannot pass for a response.
  async #performAction(action, hasResponded) {
    const { lastTimerId } = this.#server;
    await action();
    await this.settle();
    for (let remaining = MAX_DEFERRAL_MILLISECONDS; remaining > 0 && this.#server.lastTimerId > lastTimerId && !hasResponded(); ) {
      const delay = await this.settle(["fireEarly", lastTimerId, remaining]);
      remaining -= delay === null ? Infinity : Math.max(delay, 1);
    }
  }

  async #connectClient(client, join) {
    const messageCount = this.#messageCount;
    const connectAndJoin = async () => {
      const { path = "", ...options } = (await this.#protocol.connect?.(client)) ?? {};
      client.connection = await this.#server.openConnection(path, options, (message) => client.inbox.push(message));
      this.#connectedClients[client.seat] = client;
      await this.settle(); // the server may add its handlers asynchronously, or send a greeting that `join` needs
      await join?.(client);
    };
    await this.#performAction(connectAndJoin, () => this.#messageCount > messageCount);
  }

  async #reconnectSeat(seat) {
    const client = this.#game.clients[seat];
    await client.connection.close();
    await this.settle();
    this.#rejoiningSeat = seat;
    await this.#connectClient(client, this.#protocol.rejoin);
    this.#rejoiningSeat = undefined;
  }

  // Returns a value that changes when the game does. A message that `read` ignores or that repeats the state leaves it equal.
  #takeSnapshot() {
    const { kind, seat } = this.events.pendingTurn;
    const handSizes = this.#game.hands.map((hand) => hand?.length);
    return `${[kind, seat, handSizes, this.events.statementCount, this.acceptedCount, this.isOver]}`;
  }

  async #submitMove(seat, kind, value) {
    const [snapshot, { batchIndex }] = [this.#takeSnapshot(), this.events];
    const hasResponded = () => this.refusal || this.#takeSnapshot() !== snapshot;
    this.refusal = undefined;
    const client = this.#game.clients[seat];
    await this.#performAction(() => this.#protocol.move(client, kind, value), hasResponded);
    if (!client.connection.isOpen && !this.isOver) throw new Error(`The server closed the connection of seat ${seat} after its move`);
    if (this.refusal || !hasResponded()) this.#table.refused(this.refusal?.reason?.toString());
    else this.events.discardTurns(seat, batchIndex);
  }

  async #findTurn() {
    // A real timer could end the pause while the kit probes it, so the kit is not told of such a pause.
    while (!this.#server.isControlled && !this.isOver && this.events.pendingTurn === PAUSE) await this.#endPause();
    return this.isOver ? undefined : this.events.pendingTurn;
  }

  async #endPause() {
    const snapshot = this.#takeSnapshot();
    if (this.#protocol.resume) {
      await this.#protocol.resume(this.#game);
      await this.settle();
    }
    for (let elapsed = 0; this.#takeSnapshot() === snapshot; ) {
      const delay = this.#server.isControlled ? await this.settle(["fireNext"]) : null;
      elapsed += Math.max(delay, 1);
      if (elapsed > MAX_PAUSE_MILLISECONDS || (delay === null && !(await this.#waitForMessage()))) {
        throw new Error(
          "No seat is to move, and no timer of the server changes that. Check that `read` calls game.turn and game.over, " +
            "and give `resume` if the server waits for a message.",
        );
      }
    }
  }

  // Waits in real time for a message, reads it, and returns whether one came.
  async #waitForMessage() {
    const deadline = performance.now() + (this.#server.isControlled ? REAL_EVENT_TIMEOUT_MILLISECONDS : Infinity);
    while (!this.#game.clients.some(({ inbox }) => inbox.length)) {
      if (performance.now() > deadline) return false;
      if (!this.#connectedClients.some(({ connection }) => connection.isOpen)) throw new Error("The server closed every connection");
      await sleep(REAL_EVENT_POLL_MILLISECONDS);
    }
    await this.settle();
    return true;
  }

  /** Disconnects the clients, and fires the game's remaining timers, which would otherwise fire during a later game. */
  async close() {
    const server = this.#server;
    if (!server.isReusable) return server.stop();
    await Promise.all(this.#connectedClients.map(({ connection }) => connection.close()));
    await server.runBarrier(this.#connectedClients);
    for (let timerCount = 0; timerCount < MAX_CLEANUP_TIMER_COUNT; timerCount++) {
      if ((await server.runBarrier([], ["fireEarly", 0, MAX_CLEANUP_MILLISECONDS])) === null) break;
    }
  }
}
