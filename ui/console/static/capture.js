// Runs on the audio thread, and posts the microphone's sound as 16-bit samples at 16 kHz.
// Not every browser joins a microphone to a context of another rate, so the rate is changed here.
const RATE = 16000;
const CHUNK = 512;

class Capture extends AudioWorkletProcessor {
  chunk = new Int16Array(CHUNK);
  filled = 0;
  previous = 0;
  position = 0; // of the next sample to make, from `previous`, in samples of the input
  running = true;

  constructor() {
    super();
    this.port.onmessage = () => (this.running = false);
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      for (; this.position < 1; this.position += sampleRate / RATE) this.put(this.previous + (sample - this.previous) * this.position);
      this.position -= 1;
      this.previous = sample;
    }
    return this.running;
  }

  put(sample) {
    this.chunk[this.filled] = Math.max(-1, Math.min(1, sample)) * 32767;
    this.filled = (this.filled + 1) % CHUNK;
    if (this.filled === 0) this.port.postMessage(this.chunk);
  }
}

registerProcessor("capture", Capture);
