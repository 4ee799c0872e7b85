// Floors the pedal of a WebAssembly FMU, and prints the speed each second: node launch.mjs UNPACKED_FMU
// In a browser, `fetch` takes the place of readFileSync.

import { readFileSync } from "node:fs";

const folder = process.argv[2];
const xml = readFileSync(`${folder}/modelDescription.xml`, "utf8");
const attribute = (name) => xml.match(`${name}="(.*?)"`)[1];
const bytes = readFileSync(`${folder}/binaries/wasm32/${attribute("modelIdentifier")}.wasm`);
const fmu = (await WebAssembly.instantiate(bytes)).instance.exports;
fmu._initialize();

// The memory may grow, so a view of it is never kept.
const memory = () => new DataView(fmu.memory.buffer);

function textIn(text) {
  const encoded = new TextEncoder().encode(`${text}\0`);
  const pointer = fmu.malloc(encoded.length);
  new Uint8Array(fmu.memory.buffer).set(encoded, pointer);
  return pointer;
}

function check(status) {
  if (status <= 1) return; // done, perhaps with a warning
  const rest = new Uint8Array(fmu.memory.buffer, fmu.lastMessage());
  throw new Error(new TextDecoder().decode(rest.subarray(0, rest.indexOf(0))));
}

const CO_SIMULATION = 1;
const car = fmu.fmi2Instantiate(textIn("car"), CO_SIMULATION, textIn(attribute("guid")), 0, 0, 0, 0);
const value = fmu.malloc(8);

function variable(name) {
  const reference = fmu.malloc(4);
  memory().setUint32(reference, Number(attribute(`name="${name}" valueReference`)), true);
  return {
    get() {
      check(fmu.fmi2GetReal(car, reference, 1, value));
      return memory().getFloat64(value, true);
    },
    set(number) {
      memory().setFloat64(value, number, true);
      check(fmu.fmi2SetReal(car, reference, 1, value));
    },
  };
}

const [throttle, speed] = ["Throttle", "Speed"].map(variable);
check(fmu.fmi2EnterInitializationMode(car));
check(fmu.fmi2ExitInitializationMode(car));
throttle.set(1);
for (let second = 0; second < 10; second++) {
  check(fmu.fmi2DoStep(car, second, 1, 1));
  console.log(speed.get());
}
