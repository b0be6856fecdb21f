// wizard-socket.mjs loads this file into the server's process, through NODE_OPTIONS. It needs no editing.
//
// It keeps the server on the loopback interface, and executes the commands that arrive on a control connection.
// A launcher such as npm loads it too, so it controls a process only once that listens on the server's port.

import net from "node:net";
import { createInterface } from "node:readline";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { controlTimers, seedRandom } from "./wizard-control.mjs";

const LOOPBACK = "127.0.0.1";
const TRANSPORT_FILES = /node_modules[\\/](ws|engine\.io|socket\.io)[\\/]/; // a fake heartbeat would drop the clients
const UNREF_INTERVAL_MILLISECONDS = 5; // bounds the delay that a newly opened handle adds to a barrier
const BACKEND_TIMEOUT_MILLISECONDS = 1000; // a backend that is silent for this long is taken to send no replies

const { controlPort, port, fixedPort } = JSON.parse(process.env.WIZARD_RULES_SERVER);
const { setInterval: setRealInterval, setTimeout: setRealTimeout } = globalThis;
const clock = controlTimers({ isDeferred: true, realTimerFiles: TRANSPORT_FILES });
const clientSocketsByPort = new Map();
const answeredByteCounts = new Map(); // by backend socket: its bytesWritten when it last received data

seedRandom(Math.random()); // before a library can keep a reference to the native functions

const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (...args) {
  const options = typeof args[0] === "object" ? args[0] : { port: args[0] };
  const requestedPort = Number(options?.port);
  if (Number.isNaN(requestedPort)) return listen.apply(this, args); // a pipe or a handle
  const isGamePort = requestedPort === port || requestedPort === fixedPort;
  if (isGamePort) {
    this.prependListener("connection", trackClient);
    this.once("listening", connectControl);
  }
  const callbacks = args.filter((arg) => typeof arg === "function");
  return listen.call(this, { ...options, port: isGamePort ? port : requestedPort, host: LOOPBACK }, ...callbacks);
};

// Every outgoing connection but the control connection leads to a backend, such as a database.
const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  answeredByteCounts.set(this, 0);
  this.once("close", () => answeredByteCounts.delete(this));
  this.push = (...pushArgs) => {
    if (answeredByteCounts.has(this)) answeredByteCounts.set(this, this.bytesWritten);
    return net.Socket.prototype.push.apply(this, pushArgs);
  };
  return connect.apply(this, args);
};

function trackClient(socket) {
  const { remotePort } = socket;
  clientSocketsByPort.set(remotePort, socket);
  socket.once("close", () => clientSocketsByPort.delete(remotePort));
}

function connectControl() {
  const control = connect.call(new net.Socket(), controlPort, LOOPBACK).setNoDelay();
  const sendReply = (reply) => control.write(`${JSON.stringify(reply)}\n`);
  // The adapter has ended. SIGKILL, because the server may handle other signals or block in an exit handler.
  const killServer = () => process.kill(process.pid, "SIGKILL");
  control.on("close", killServer);
  const lines = createInterface({ input: control }).on("error", killServer);
  lines.once("line", () => {
    clock.start();
    for (const timer of clock.realTimers) timer.unref();
    setRealInterval(() => onIdle && unrefHandles(), UNREF_INTERVAL_MILLISECONDS).unref();
  });
  lines.on("line", async (line) => {
    const { action, sentByteCounts } = JSON.parse(line);
    const result = executeAction(action);
    await waitForClientBytes(sentByteCounts);
    await waitForIdle();
    control.ref();
    const byteCounts = sentByteCounts.map(([clientPort]) => clientSocketsByPort.get(clientPort)?.bytesWritten ?? null);
    sendReply({ result, byteCounts, lastTimerId: clock.lastTimerId });
  });
  sendReply({ pid: process.pid });
}

const ACTIONS = { seedRandom, seedDate: clock.seedDate, fireNext: clock.fireNext, fireEarly: clock.fireEarly };

function executeAction([name, ...args] = []) {
  try {
    return ACTIONS[name]?.apply(clock, args);
  } catch (error) {
    process.nextTick(() => { throw error; }); // an uncaught exception, as from a real timer
    return 0;
  }
}

// Waits until each client's bytes have been read. A count of null means that the client has closed its connection.
async function waitForClientBytes(sentByteCounts) {
  for (const [clientPort, byteCount] of sentByteCounts) {
    while (clientSocketsByPort.get(clientPort)?.bytesRead < (byteCount ?? Infinity)) await yieldToEventLoop();
  }
}

// With every handle unreferenced, Node emits `beforeExit` exactly when no callback, promise job or thread pool
// request is left. The server's own listeners must not see that event.
let onIdle = null;
const { emit } = process;
process.emit = function (name, ...args) {
  if (name !== "beforeExit" || !onIdle) return emit.call(this, name, ...args);
  setImmediate(onIdle); // keeps the process alive
  onIdle = null;
  return true;
};

function unrefHandles() {
  for (const handle of process._getActiveHandles()) handle.unref?.();
}

// Waits until the server has nothing left to run, and every backend has answered what it was sent.
async function waitForIdle() {
  const isUnanswered = (socket) => socket.bytesWritten > answeredByteCounts.get(socket);
  for (;;) {
    unrefHandles();
    await new Promise((resolve) => (onIdle = resolve));
    const backend = answeredByteCounts.keys().find(isUnanswered);
    if (!backend) return;
    const [deadline, answeredByteCount] = [performance.now() + BACKEND_TIMEOUT_MILLISECONDS, answeredByteCounts.get(backend)];
    while (answeredByteCounts.get(backend) === answeredByteCount) {
      if (performance.now() > deadline) answeredByteCounts.delete(backend);
      else await new Promise((resolve) => setRealTimeout(resolve));
    }
  }
}
