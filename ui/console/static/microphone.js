// This tab as the station's microphone. It comes on with the tab's webcam, unless the operator has turned it off.
import { keepSupplying } from "./server.js";
import { setup } from "./setup.js";
import { audio } from "./sound.js";
import { update } from "./station.js";

const OFF_KEY = "aizu-microphone-off";
const BACKLOG_BYTES = 32000; // a second: on a stalled link, later sound is dropped
const CUTOFF_HZ = 7200;
const BUTTERWORTH_DB = [-5.7, -3, 5.7];
const SOUND = { channelCount: 1, echoCancellation: true, noiseSuppression: false };
const PROBLEMS = { NotAllowedError: "denied", NotFoundError: "missing" };

// `problem` is why it gives no sound: asking, insecure, denied, missing or busy. `level` runs from 0 to 1.
export const microphone = { on: false, problem: null, level: 0 };
let current = null; // { stream, capture, link }

function change(on, problem = null) {
  Object.assign(microphone, { on, problem, level: 0 });
  update();
}

export function toggleMicrophone() {
  localStorage.setItem(OFF_KEY, microphone.on ? "yes" : "");
  if (microphone.on) stopMicrophone();
  else start();
}

export function microphoneFollowsWebcam() {
  if (setup.browser_microphone && !current && !localStorage.getItem(OFF_KEY)) start();
}

export function stopMicrophone(problem = null) {
  if (current) release(current);
  current = null;
  change(false, problem);
}

function release({ stream, capture, link }) {
  link?.close();
  capture?.port.postMessage("end");
  for (const track of stream?.getTracks() ?? []) track.stop();
}

async function start() {
  if (!navigator.mediaDevices) return stopMicrophone("insecure");
  stopMicrophone("asking");
  const mine = (current = {});
  try {
    mine.stream = await navigator.mediaDevices.getUserMedia({ audio: SOUND });
    await audio.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  } catch (error) {
    if (current === mine) stopMicrophone(PROBLEMS[error.name] ?? "busy");
  }
  if (current !== mine) return release(mine);

  mine.capture = new AudioWorkletNode(audio, "capture", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  const filters = BUTTERWORTH_DB.map((Q) => new BiquadFilterNode(audio, { type: "lowpass", frequency: CUTOFF_HZ, Q }));
  mine.source = audio.createMediaStreamSource(mine.stream);
  [mine.source, ...filters, mine.capture].reduce((from, to) => from.connect(to));
  audio.resume();

  mine.link = keepSupplying("/console/microphone?", true, () => stopMicrophone());
  mine.capture.port.onmessage = ({ data }) => {
    const { socket } = mine.link;
    if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < BACKLOG_BYTES) socket.send(data);
    microphone.level = Math.max(Math.sqrt(Math.max(...data) / 32767) || 0, microphone.level * 0.85);
  };
  mine.stream.getAudioTracks()[0].onended = () => stopMicrophone("missing");
  change(true);
}
