/** The simulation of machine code, on a made-up processor whose times can be worked out by hand. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomLcg } from "d3";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { read } from "../../src/api/read.js";
import * as classes from "../../src/backends/native/simulation/classes.js";
import { decode } from "../../src/backends/native/simulation/decode.js";
import { simulateCall } from "../../src/backends/native/simulation/index.js";
import { traceCall } from "../../src/backends/native/simulation/trace.js";
import { host } from "../../src/host/index.js";
import { i8 } from "../../src/ir/types.js";
import { createArray } from "../../src/runtime/arrays.js";
import { findFunction } from "../../src/runtime/signature.js";
import { calibrationKey } from "../../src/targets/calibration.js";
import { builtInHostTarget } from "../../src/targets/index.js";
import { openSession, saxpy, scratchFolder } from "../kernel/support.js";
import { testOnAvx2 } from "../support/tools.js";

const QUICK = { cycles: 0.125, latency: 1 };
const SLOWER = {
  multiply: { cycles: 1, latency: 3 },
  "divide-floats": { cycles: 6, latency: 12 },
  store: { cycles: 0.125, latency: 8 },
  "split-store": { cycles: 2, latency: 20 },
};
const names = Object.values(classes).flatMap((list) => list.map(({ name }) => name));
const machine = {
  instructions: Object.fromEntries(names.map((name) => [name, { 0: SLOWER[name] ?? QUICK }])),
  window: 64,
  caches: [
    { bytes: 16_384, readLine: 0, writtenLine: 0 },
    { bytes: 2 ** 20, readLine: 5, writtenLine: 7 },
  ],
  surprises: [
    { count: 100, cycles: 0 },
    { count: 200, cycles: 30 },
  ],
};

/** `f(data, trips)`, whose loop counts `%rsi` down. */
async function assemblyOf(body) {
  const { module } = await read({ name: "f.c", text: "void f(char *data, long trips) {}" }, "c");
  const fn = findFunction(module, "f");
  const lines = [".text", ".globl f", "f:", ".LBB0_1:", ...body.split("; "), "decq %rsi", "jne .LBB0_1", "retq", ""];
  const files = [{ text: lines.join("\n"), locate: () => undefined }];
  return { fn, files, compiler: host.compiler("clang", fn.location), flags: [], libraries: [] };
}

async function assertCyclesInTrip(body, expected, { trips = 1024, fill } = {}) {
  const args = [createArray(i8, [64 * trips + 64], fill), BigInt(trips)];
  const cycles = (await simulateCall(await assemblyOf(body), args, machine)) / trips;
  assert.ok(Math.abs(cycles / expected - 1) < 0.1, `${body}: ${cycles} cycles, and not ${expected}`);
}

test("an instruction's class, registers and access are read from its text", () => {
  const expected = {
    "addl %ecx, %r8d": "integer: c r8 -> r8 flags",
    "xorl %eax, %eax": "move:  -> a flags",
    "movq %rsi, %rax": "move: si -> a",
    "cmovgel %r11d, %ebp": "shift: r11 bp flags -> bp",
    "idivl %ecx": "divide: c a d -> a d flags",
    "incl (%rax,%rbx,4)": "integer:  -> flags, loads and stores 4",
    "movswl 2(%rcx), %edi": "integer:  -> di, loads 2",
    "vmovss %xmm0, 4(%rcx)": "move: mm0 -> , stores 4",
    "vaddps (%rsi){1to16}, %zmm1, %zmm3 {%k1}": "float-add: mm1 mm3 k1 -> mm3, loads 4",
    "vaddps %zmm0, %zmm1, %zmm3 {%k1} {z}": "float-add: mm0 mm1 k1 -> mm3",
    "vfmadd231pd %ymm0, %ymm1, %ymm2": "float-multiply: mm0 mm1 mm2 -> mm2",
    "vpminsd (%rdi), %ymm1, %ymm2": "plain: mm1 -> mm2, loads 32",
    "vpmovzxbd (%rcx), %zmm3": "permute:  -> mm3, loads 16",
    "vcmpltps %zmm1, %zmm2, %k2 {%k1}": "to-mask: mm1 mm2 k1 -> k2",
    "{vex} vpdpwssd %ymm1, %ymm2, %ymm0": "integer-multiply: mm1 mm2 mm0 -> mm0",
  };
  for (const [text, description] of Object.entries(expected)) {
    const { work, reads, writes, access } = decode(text);
    const ways = ["loads", "stores"].filter((way) => access?.[way]).join(" and ");
    const memory = access ? `, ${ways} ${access.bytes}` : "";
    assert.is(`${work?.name ?? "move"}: ${reads.join(" ")} -> ${writes.join(" ")}${memory}`, description, text);
  }
});

testOnAvx2("a trace has each run and address, and leaves the flags and the red zone alone", async () => {
  const body =
    "movq %rsi, -8(%rsp); cmpq $2, %rsi; movb (%rdi,%rsi,8), %al; jne .LBB0_2; nop; .LBB0_2:; movq -8(%rsp), %rsi";
  const { notes } = await traceCall(await assemblyOf(body), [createArray(i8, [64]), 3n]);
  const [, stack, last] = notes;
  const trip = (offset, ...between) => [0, stack, last - offset, ...between, 2, stack];
  assert.equal([...notes], [...trip(0), ...trip(8, 1), ...trip(16), 3]);
});

testOnAvx2("a loop takes as long as its chain, or as its busiest unit", async () => {
  await assertCyclesInTrip("imulq %rcx, %rax; imulq %rcx, %rax", 6);
  await assertCyclesInTrip("imulq $3, %rcx, %rax; imulq $3, %rcx, %rax", 2);
  await assertCyclesInTrip("vdivps %xmm0, %xmm1, %xmm2", 6);
  await assertCyclesInTrip("vdivps %xmm0, %xmm2, %xmm2", 12);
});

testOnAvx2("a load waits for the store before it, and longer if that has only a part of its data", async () => {
  await assertCyclesInTrip("movq (%rdi), %rax; incq %rax; movq %rax, (%rdi)", 9);
  await assertCyclesInTrip("movq (%rdi), %rax; incq %rax; movl %eax, (%rdi)", 21);
  await assertCyclesInTrip("movq (%rdi), %rax; incq %rax; movq %rax, 8(%rdi)", 1);
});

testOnAvx2("lines cost once the data outgrows the first cache", async () => {
  await assertCyclesInTrip("movq (%rdi), %rax; addq $64, %rdi", 1, { trips: 200 });
  await assertCyclesInTrip("movq (%rdi), %rax; addq $64, %rdi", 5);
  await assertCyclesInTrip("incq (%rdi); addq $64, %rdi", 7);
});

testOnAvx2("a branch costs only where it follows no pattern", async () => {
  const body = "cmpb $0, (%rdi,%rsi); je .LBB0_2; nop; .LBB0_2:";
  const random = randomLcg(0.5);
  const tossed = () => BigInt(random() < 0.5);
  await assertCyclesInTrip(body, 1, { trips: 3000, fill: (at) => BigInt(at % 3 === 0) });
  await assertCyclesInTrip(body, 15, { trips: 3000, fill: tossed });
});

testOnAvx2("%sweep and %asm simulate once there are costs, and say where they cannot", async () => {
  const folder = scratchFolder();
  const costs = { origin: "made up", costs: {}, latencies: {}, machine };
  process.env.LANEBOOK_COSTS = join(folder, "costs.json");
  writeFileSync(process.env.LANEBOOK_COSTS, JSON.stringify({ [calibrationKey(builtInHostTarget())]: costs }));
  const { succeeds, session } = openSession(folder);
  const sweep = async (call) => {
    const { payloads, text } = await succeeds(`%sweep ${call} --backend native`);
    return { text, predicted: payloads.at(-1).points.map(({ predicted }) => predicted) };
  };
  try {
    await succeeds(`%%c
void ratio(int n, float *restrict y, float *x) { for (int i = 0; i < n; i++) y[i] = 1 / x[i]; }
float atanf(float);
void outside(int n, float *y) { y[0] = atanf(y[1]); for (int i = 0; i < n; i++) y[i] = 1 / y[i]; }
N = 512`);
    // On this processor a division of one float is quick, and one of a vector takes 6 cycles at any width.
    const widths = await sweep("@ratio(N, f32[N], f32[N] fill(3)) --vf 4,8");
    assert.is((widths.predicted[2] / widths.predicted[1]).toFixed(1), "2.0");
    assert.match(widths.text, "The predictions simulate the machine code on this input, with the costs made up.");
    const { payloads } = await succeeds("%asm @ratio(N, f32[N], f32[N] fill(3)) --vf 8 --uf 1");
    assert.is(payloads[0].estimates.find(({ by }) => by === "simulation").cycles.toFixed(2), "0.75");

    const sizes = await sweep("@ratio(N, f32[N], f32[N] fill(3)) --over N=512,1000000");
    assert.equal(sizes.predicted.map(Number.isFinite), [false, true, true, false, false, false]);
    assert.match(sizes.text, "There is no simulation of scalar at N = 1000000: it runs too many instructions.");

    const outside = await sweep("@outside(N, f32[N] fill(1)) --vf 8");
    assert.match(
      outside.text,
      "it calls atanf, whose code is elsewhere.\nSo the predictions are those of the cost model.",
    );
    assert.ok(outside.predicted[1] > 1);

    await succeeds(saxpy);
    assert.match((await sweep("@saxpy(2, f32[N], f32[N]) --vf 8")).text, "The predictions simulate");
  } finally {
    await session.close();
  }
});

test.run();
