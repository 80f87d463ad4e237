// The page's one audio context. A browser lets it run only after a click or a key, or while a microphone is on.
export const audio = new AudioContext();

for (const type of ["click", "keydown"]) document.addEventListener(type, () => audio.resume(), true);
