// Read-aloud. Only voices on this device are used: the others send the text to a server.

const readButton = document.getElementById("read");
const units = new Map(all("#spoken abbr").map((unit) => [unit.textContent, unit.title]));
let utterance = null;

function localVoice() {
  const voices = window.speechSynthesis?.getVoices() ?? [];
  const usable = voices.filter((voice) => voice.localService && voice.lang.startsWith("en"));
  const preferred = usable.find((voice) => voice.default);
  return preferred ?? usable.find((voice) => voice.lang === navigator.language) ?? usable[0];
}

function offerReading() {
  readButton.disabled = !localVoice();
  readButton.title = readButton.disabled ? readButton.dataset.mute : "";
}

function spoken(passage) {
  return `${passage.dataset.spoken} ${passage.textContent}`
    .replace(/(\d) (\w+)/g, (whole, digit, unit) => (units.has(unit) ? `${digit} ${units.get(unit)}` : whole))
    .replaceAll("_", " ")
    .trim();
}

function read(plan, passages, position) {
  const passage = passages[position];
  if (!passage || plan !== openPlan) return stopReading();
  const step = passage.closest(".step");
  if (step) plan.chooseStep(step);
  (step ?? passage).scrollIntoView({ block: "nearest" });
  const own = (utterance = new SpeechSynthesisUtterance(spoken(passage)));
  own.voice = localVoice();
  own.lang = own.voice.lang;
  // A cancelled utterance also ends, or fails, some time later.
  own.onend = () => utterance === own && read(plan, passages, position + 1);
  own.onerror = () => utterance === own && stopReading();
  speechSynthesis.speak(own);
}

function startReading() {
  const passages = all("[data-spoken]", openPlan.article);
  const chosen = passages.findIndex((passage) => openPlan.step?.contains(passage));
  readButton.textContent = readButton.dataset.stop;
  readButton.classList.add("reading");
  read(openPlan, passages, Math.max(chosen, 0));
}

function stopReading() {
  if (!utterance) return;
  utterance = null;
  speechSynthesis.cancel();
  readButton.textContent = readButton.dataset.start;
  readButton.classList.remove("reading");
}

readButton.addEventListener("click", () => (utterance ? stopReading() : startReading()));
document.addEventListener("keydown", (event) => event.key === "Escape" && stopReading());
addEventListener("pagehide", stopReading);
window.speechSynthesis?.addEventListener("voiceschanged", offerReading);
offerReading();
