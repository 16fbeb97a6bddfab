/**
 * Every sound is a few synthesised notes. A browser lets a page sound only once a gesture has unlocked it.
 * Optional: Navigator.userActivation, UserActivation.
 */

import { onGesture } from "../ui/dom.js";

/** @typedef {[hertz: number, startS: number, lengthS: number]} Note */

/** @satisfies {Record<string, Note[]>} */
const SOUNDS = {
  move: [[210, 0, 0.06]],
  draw: [[320, 0, 0.04]],
  foundation: [
    [660, 0, 0.1],
    [990, 0.04, 0.14],
  ],
  refused: [[130, 0, 0.14]],
  tick: [[520, 0, 0.1]],
  go: [[1040, 0, 0.3]],
  call: [
    [590, 0, 0.15],
    [880, 0.15, 0.3],
  ],
  won: [
    [523, 0, 0.2],
    [659, 0.12, 0.2],
    [784, 0.24, 0.2],
    [1047, 0.36, 0.6],
  ],
  ended: [
    [440, 0, 0.2],
    [330, 0.18, 0.45],
  ],
};

const LATEST_MS = 400;

/** @type {AudioContext | undefined} */
let audio;

export const isMuted = () => document.documentElement.dataset.sound === "off";

/** Whether this page has sound, or is about to. */
export const isAudible = () => !isMuted() && audio !== undefined;

/** WebKit allows this only during a gesture, and iOS needs it again after a phone call or a locked screen. */
function unlock() {
  if (isMuted() || audio?.state === "running") return;
  audio ??= new AudioContext();
  audio.onstatechange = () => document.documentElement.toggleAttribute("data-audible", audio?.state === "running");
  audio.resume().catch(() => {});
}

onGesture(unlock);

/** @param {keyof typeof SOUNDS} name */
export function sound(name) {
  if (isMuted()) return;
  // Chromium counts a gesture on the page before.
  if (audio || navigator.userActivation?.hasBeenActive) unlock();
  if (!audio) return;
  if (audio.state === "running") return play(audio, name);
  // A locked page would hold the notes back, and then play them all at once.
  const asked = performance.now();
  const playIfInTime = () => audio && performance.now() - asked < LATEST_MS && play(audio, name);
  audio.resume().then(playIfInTime, () => {});
}

/** @param {AudioContext} audio @param {keyof typeof SOUNDS} name */
function play(audio, name) {
  for (const [frequency, startS, lengthS] of SOUNDS[name]) {
    const at = audio.currentTime + startS;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, at).linearRampToValueAtTime(0.16, at + 0.004);
    volume.gain.exponentialRampToValueAtTime(0.001, at + lengthS);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + lengthS);
  }
}
