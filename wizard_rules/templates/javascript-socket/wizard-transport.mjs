// The server's process and the clients' connections, for wizard-socket.mjs. This file needs no editing.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import net from "node:net";
import { createInterface } from "node:readline";
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from "node:timers/promises";

const LOOPBACK = "127.0.0.1";
const STDERR = 2;
const GOING_AWAY = 1001; // the close code of a browser that reloads its page
const POLL_MILLISECONDS = 10;
const CONTROL_TIMEOUT_MILLISECONDS = 3000; // a controlled server connects as soon as it listens
const SLOW_START_MILLISECONDS = 3000; // before the kit's timeout, so that its log has the explanation
const PARENT_POLL_MILLISECONDS = 500;
const PACKAGES_BY_TRANSPORT = { websocket: "ws", "socket.io": "socket.io-client" };
const require = createRequire(import.meta.url);

function requirePackage(name) {
  try {
    require.resolve(name);
  } catch {
    throw new Error(`The package ${name} is missing. Run: npm install --save-dev ${name}`);
  }
  return require(name);
}

async function listenOnFreePort() {
  const listener = net.createServer({ noDelay: true }).listen(0, LOOPBACK);
  await once(listener, "listening");
  return listener;
}

async function isListening(port) {
  const socket = net.connect(port, LOOPBACK);
  return once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy());
}

/** A server process on a free loopback port, or a running server at `url`. See `startServer` for the options. */
export class Server {
  #options;
  #child;
  #serverPid; // differs from the child's if that is a launcher
  #control;
  #exitPromise; // rejects when the process ends
  #pendingReply;
  #isRunning = false;
  /** The id of the latest fake timer, as of the last barrier. */
  lastTimerId = 0;

  constructor({ command, url, transport = "websocket", control = !url, barrier, cwd, env, port, restart, ...unknown }) {
    const [unknownName] = Object.keys(unknown);
    if (unknownName) throw new Error(`startServer has no option ${unknownName}`);
    if (url ? command || control : !Array.isArray(command)) {
      throw new Error('startServer takes either a command, such as ["node", "server.js"], or a url without control');
    }
    if (!Object.hasOwn(PACKAGES_BY_TRANSPORT, transport)) throw new Error(`transport is "websocket" or "socket.io", not ${transport}`);
    if (barrier ? barrier !== "ping" && typeof barrier !== "function" : !control) {
      throw new Error('barrier is "ping" or a function, and a server without control needs one');
    }
    if (control) requirePackage("@sinonjs/fake-timers");
    this.#options = { command, cwd, env, fixedPort: port, restart, barrier };
    Object.assign(this, { url, transport, isControlled: control, library: requirePackage(PACKAGES_BY_TRANSPORT[transport]) });
    if (!command) return;
    process.on("exit", () => this.stop());
    const parentPid = process.ppid; // changes if the kit is killed while this process waits for a server that hangs
    setInterval(() => process.ppid === parentPid || process.exit(1), PARENT_POLL_MILLISECONDS).unref();
  }

  /** Starts the process unless it is running, and waits until it listens. */
  async ensureRunning() {
    const { command, cwd, env, fixedPort } = this.#options;
    if (!command || this.#isRunning) return;
    const [controlListener, portListener] = await Promise.all([listenOnFreePort(), listenOnFreePort()]);
    const [controlPort, { port }] = [controlListener.address().port, portListener.address()];
    await once(portListener.close(), "close");
    const environment = { ...process.env, HOST: LOOPBACK, PORT: port, ...env };
    if (this.isControlled) {
      environment.NODE_OPTIONS = `--import=${import.meta.resolve("./wizard-preload.mjs")} ${environment.NODE_OPTIONS ?? ""}`;
      environment.WIZARD_RULES_SERVER = JSON.stringify({ controlPort, port, fixedPort });
    }
    // The child stays in this process group, which the kit kills after a hang or an interrupt.
    const [program, ...args] = command.map((argument) => `${argument}`.replaceAll("{port}", port));
    const child = (this.#child = spawn(program, args, { cwd, env: environment, stdio: ["ignore", STDERR, STDERR] }));
    this.#isRunning = true;
    this.#exitPromise = once(child, "exit")
      .then(([status, signal]) => `ended with ${signal ?? `exit status ${status}`}`, (error) => `could not start: ${error.message}`)
      .then((outcome) => {
        const error = new Error(`The server (${command.join(" ")}) ${outcome}`);
        if (this.#child === child) {
          this.stop();
          this.#pendingReply?.reject(error);
        }
        throw error;
      });
    this.url = `http://${LOOPBACK}:${port}`;
    const controlPromise = once(controlListener, "connection").then(([control]) => this.#attachControl(control));
    const hint = `The server does not listen on port ${port} yet. It must read PORT, or take {port} in its command, or match the option port.`;
    const hintTimer = setTimeout(console.error, SLOW_START_MILLISECONDS, hint);
    try {
      while (!(await this.raceExit(isListening(port)))) await sleep(POLL_MILLISECONDS);
      if (!this.isControlled) return;
      this.#serverPid = (await this.raceExit(Promise.race([controlPromise, sleep(CONTROL_TIMEOUT_MILLISECONDS)])))?.pid;
      if (this.#serverPid) return;
      this.stop();
      throw new Error("The server listens, but not in a Node process that loaded wizard-preload.mjs. Set control: false, and give a barrier.");
    } finally {
      clearTimeout(hintTimer);
      controlListener.close();
    }
  }

  // Dispatches the replies on the socket `control`, and returns the first one.
  #attachControl(control) {
    this.#control = control;
    createInterface({ input: control })
      .on("line", (line) => this.#pendingReply.resolve(JSON.parse(line)))
      .on("error", () => {}); // the process's exit is reported instead
    // A launcher such as nodemon outlives a crash of the server.
    control.on("close", () => setTimeout(() => this.#control === control && this.stop(), PARENT_POLL_MILLISECONDS));
    return (this.#pendingReply = Promise.withResolvers()).promise;
  }

  /** Returns the result of `promise`, or throws if the process ends first. */
  raceExit(promise) {
    return this.#exitPromise ? Promise.race([this.#exitPromise, promise]) : promise;
  }

  stop() {
    if (!this.#isRunning) return;
    try {
      if (this.#serverPid && this.#serverPid !== this.#child.pid) process.kill(this.#serverPid, "SIGKILL");
    } catch {} // it has already ended
    this.#child.kill("SIGKILL");
    this.#control?.destroy();
    [this.#isRunning, this.#control, this.#serverPid] = [false, undefined, undefined];
  }

  /** Whether the process will serve the next game too. */
  get isReusable() {
    return !this.#options.command || (this.#isRunning && !this.#options.restart);
  }

  /**
   * The barrier: waits until the server has handled all that `clients` sent, and they have received all that it sent.
   * A controlled server first executes `action`, a name from wizard-preload.mjs with its arguments. Returns its result.
   */
  async runBarrier(clients, action) {
    const { barrier } = this.#options;
    const connections = clients.map(({ connection }) => connection);
    while (connections.some((connection) => connection.hasBufferedMessage)) await yieldToEventLoop();
    if (barrier) await runRoundTrips(clients, barrier === "ping" ? pingClient : barrier);
    if (!this.isControlled) return null;
    if (!this.#isRunning) await this.#exitPromise;
    const sentByteCounts = connections.map(({ port, tcpSocket }) => [port, tcpSocket.destroyed ? null : tcpSocket.bytesWritten]);
    this.#control.write(`${JSON.stringify({ action, sentByteCounts })}\n`);
    const { result, byteCounts, lastTimerId } = await (this.#pendingReply = Promise.withResolvers()).promise;
    for (const [index, { tcpSocket }] of connections.entries()) {
      while (!tcpSocket.destroyed && tcpSocket.bytesRead < (byteCounts[index] ?? Infinity)) await yieldToEventLoop();
    }
    if (this.transport === "socket.io") await yieldToEventLoop(); // its client dispatches asynchronously
    this.lastTimerId = lastTimerId;
    return result;
  }

  /** Opens a connection to `path` with the client library's `options`. Each message is passed to `onMessage`. */
  async openConnection(path, options, onMessage) {
    if (!/^([/?]|$)/.test(path)) throw new Error(`path must start with / or ?, not ${path}`);
    const openSocket = this.transport === "socket.io" ? openSocketIo : openWebSocket;
    try {
      return await openSocket(this.library, this.url.replace(/\/$/, "") + path, options, onMessage);
    } catch (error) {
      await this.raceExit(sleep(POLL_MILLISECONDS)); // a crash is the better explanation
      throw new Error(`Cannot connect to ${this.url}${path} with transport "${this.transport}": ${error.message ?? error}`);
    }
  }
}

const pingClient = ({ connection }) => connection.ping();

// Makes round trips until the server has handled what `clients` sent, and they have received its response.
async function runRoundTrips(clients, makeRoundTrip) {
  const runPass = (selected, send) =>
    Promise.all(selected.filter(({ connection }) => connection.isOpen).map((client) => client.connection.raceClose(send(client))));
  await runPass(clients.filter(({ connection }) => connection.takeSentFlag()), makeRoundTrip);
  if (makeRoundTrip !== pingClient) await runPass(clients, makeRoundTrip);
  // A real timer may start a broadcast during a pass, so only a pass without a message shows that all seats agree.
  const countMessages = () => clients.reduce((count, { inbox }) => count + inbox.length, 0);
  for (let messageCount; messageCount !== (messageCount = countMessages()); ) await runPass(clients, pingClient);
}

// Compression is off in both transports, because it would deliver a message some time after its bytes were read.

function openWebSocket(WebSocket, url, { protocols, ...options }, onMessage) {
  const socket = new WebSocket(url, protocols, { ...options, perMessageDeflate: false });
  socket.on("message", (data, isBinary) => onMessage(isBinary ? data : parseText(data.toString())));
  const send = (message) => socket.send(typeof message === "string" || ArrayBuffer.isView(message) ? message : JSON.stringify(message));
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(new Connection(socket, socket, send))).on("error", reject);
  });
}

function parseText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function openSocketIo(io, url, options, onMessage) {
  const fixedOptions = { transports: ["websocket"], forceNew: true, forceNode: true, reconnection: false, perMessageDeflate: false };
  const socket = io(url, { ...options, ...fixedOptions });
  // Unlike `onAny`, this method also exists in version 2, which a server of that version requires.
  const { onevent } = socket;
  socket.onevent = (packet) => (onMessage([...packet.data]), onevent.call(socket, packet));
  // An acknowledgement is one more message that the seat receives.
  const send = (name, ...args) => {
    const onAck = args.at(-1);
    if (typeof onAck === "function") args.splice(-1, 1, (...reply) => (onMessage(["ack", name, ...reply]), onAck(...reply)));
    socket.emit(name, ...args);
  };
  return new Promise((resolve, reject) => {
    socket.on("connect", () => resolve(new Connection(socket, socket.io.engine.transport.ws, send)));
    socket.on("connect_error", reject).on("error", reject);
  });
}

/** One client's connection. `socket` is the client library's object, and `webSocket` the WebSocket beneath it. */
class Connection {
  #webSocket;
  #sendMessage;
  #hasSent = true;

  constructor(socket, webSocket, sendMessage) {
    [this.#webSocket, this.#sendMessage] = [webSocket, sendMessage];
    Object.assign(this, { socket, tcpSocket: webSocket._socket, port: webSocket._socket.localPort });
  }

  get isOpen() {
    return this.#webSocket.readyState === this.#webSocket.OPEN;
  }

  /** Whether socket.io's client still holds a message that it has not written. */
  get hasBufferedMessage() {
    return this.isOpen && this.socket.io?.engine.writeBuffer.length > 0;
  }

  send(...args) {
    this.#hasSent = true;
    this.#sendMessage(...args);
  }

  /** Returns whether anything was sent since the last call. */
  takeSentFlag() {
    const hasSent = this.#hasSent;
    this.#hasSent = false;
    return hasSent;
  }

  async ping() {
    this.#webSocket.ping();
    await new Promise((resolve) => this.#webSocket.once("pong", resolve));
    await yieldToEventLoop();
  }

  /** Waits until `promise` settles or the connection closes. */
  raceClose(promise) {
    const { promise: closePromise, resolve } = Promise.withResolvers();
    this.#webSocket.once("close", resolve);
    return Promise.race([promise, closePromise]).finally(() => this.#webSocket.off("close", resolve));
  }

  async close() {
    if (this.#webSocket.readyState === this.#webSocket.CLOSED) return;
    await new Promise((resolve) => this.#webSocket.once("close", resolve).close(GOING_AWAY));
  }
}
