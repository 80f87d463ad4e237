// Calls and sockets to the server that this page came from.
import { t } from "./words.js";

const RETRY_MS = 1000;
const TOAST_MS = 6000;
let toastTimer;

// Resolves to the answer's JSON, or throws an Error that names the cause.
export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error(t("link.lost"));
  });
  if (response.status === 401) location.reload();
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? response.statusText);
  return answer;
}

// As request, for a button: a refusal is shown to the operator. Resolves to whether it was done.
export async function command(method, path, body) {
  try {
    await request(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    return true;
  } catch (error) {
    const toast = Object.assign(document.querySelector("#toast"), { textContent: error.message, hidden: false });
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
    return false;
  }
}

export function openSocket(path) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${path}`);
  socket.binaryType = "arraybuffer";
  return socket;
}

// Opens the socket again whenever it closes.
export function keepOpen(path, onMessage, onClose = () => {}) {
  const socket = openSocket(path);
  socket.onmessage = ({ data }) => onMessage(data, socket);
  socket.onclose = () => {
    onClose();
    setTimeout(() => keepOpen(path, onMessage, onClose), RETRY_MS);
  };
}
