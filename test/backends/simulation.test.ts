/** The simulation of machine code, on a made-up processor whose times can be worked out by hand. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomLcg } from "d3";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { measureMachine } from "../../kernel/calibration/machine.js";
import { reasonOf } from "../../kernel/measure/line-up.js";
import { read } from "../../src/api/read.js";
import { readAssembly } from "../../src/backends/native/assembly.js";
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

testOnAvx2("a trace is of the arrays as repeated calls leave them", async () => {
  const countsDown = "cmpb $0, (%rdi); je .LBB0_2; decb (%rdi); .LBB0_2:";
  const { notes } = await traceCall(await assemblyOf(countsDown), [createArray(i8, [1], () => 100n), 1n]);
  assert.equal([...notes], [0, notes[1], 2, 3]);
});

testOnAvx2("code whose time cannot be known is refused where it runs, and only there", async () => {
  const reasons = {
    "#APP; lock; incl (%rdi); #NO_APP": "it runs inline assembly",
    "#APP; movl $3, %eax; 1:; incl (%rdi); decl %eax; jnz 1b; #NO_APP": "it runs inline assembly",
    "fldz; fstp %st(0)": "it runs fldz, whose time is not known",
    mfence: "it runs mfence, whose time is not known",
    "movl $3, %eax; .LPSRL0:; incl (%rdi); decl %eax; jne .LPSRL0": "its jump to .LPSRL0 cannot be followed",
  };
  const outcomeOf = async (body) =>
    traceCall(await assemblyOf(body), [createArray(i8, [64]), 2n]).then(() => "traced", reasonOf);
  for (const [body, reason] of Object.entries(reasons)) {
    assert.is(await outcomeOf(body), reason);
    assert.is(await outcomeOf(`jmp .LBB0_2; ${body}; .LBB0_2:`), "traced");
  }
  assert.is(await outcomeOf("#APP; # a barrier; #NO_APP"), "traced");
});

test("a function's name may start like a local label, or lie outside ASCII", () => {
  const text = ["Lerp", "café"].map((name) => `.type ${name},@function\n${name}:\nLtmp${name.length}:\nret`).join("\n");
  assert.equal(
    readAssembly(text).map(({ name }) => name),
    ["Lerp", "café"],
  );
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

/** Gives `use` a session whose processor has those costs. */
async function withCosts(costsOfMachine, use) {
  const folder = scratchFolder();
  const costs = { origin: "made up", costs: {}, latencies: {}, machine: costsOfMachine };
  process.env.LANEBOOK_COSTS = join(folder, "costs.json");
  writeFileSync(process.env.LANEBOOK_COSTS, JSON.stringify({ [calibrationKey(builtInHostTarget())]: costs }));
  const opened = openSession(folder);
  const sweep = async (call) => {
    const { payloads, text } = await opened.succeeds(`%sweep ${call} --backend native`);
    return { text, predicted: payloads.at(-1).points.map(({ predicted }) => predicted) };
  };
  try {
    await use({ ...opened, sweep });
  } finally {
    await opened.session.close();
  }
}

testOnAvx2("%sweep and %asm simulate once there are costs, and say where they cannot", () =>
  withCosts(machine, async ({ succeeds, sweep }) => {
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
  }),
);

testOnAvx2("any function is simulated, whatever its name, its neighbours and its baseline", () =>
  withCosts(machine, async ({ succeeds, sweep }) => {
    await succeeds(`%%cpp
extern "C" void Lerp(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 3 * a[i] + 1; }
struct Box { int held; Box(int); };
__attribute__((noinline)) Box::Box(int value) : held(value) {}
void boxed(int n, int *a) { Box box(n); for (int i = 0; i < n; i++) a[i] = box.held; }
long double unused(long double x, long double y) { return x * y + x / y; }
N = 256`);
    for (const name of ["Lerp", "boxed"]) {
      const { predicted, text } = await sweep(`@${name}(N, i32[N]) --over N=256 --with clang --baseline clang`);
      assert.equal(predicted.map(Number.isFinite), [true, true, false], text);
      assert.match(text, "The predictions simulate");
    }
    const { text } = await sweep("@Lerp(N, i32[N]) {} {--with clang -masm=intel} --over N=256");
    assert.match(text, "at N = 256: its assembly is in Intel's syntax.");
  }),
);

testOnAvx2("a traced copy that faults costs a cell only its simulation", () =>
  withCosts(machine, async ({ succeeds }) => {
    await succeeds(`%%c
__attribute__((noinline)) static char *here(void) { return __builtin_return_address(0); }
void wary(int n, int *a) {
  char *first = here();
  for (int i = 0; i < n; i++) a[i] += 1;
  if (a[0] > 0 && *(volatile int *)first == 0x24648d48) __builtin_trap(); // The first bytes of a note.
}`);
    const { text, payloads } = await succeeds("%asm @wary(256, i32[256]) --with clang");
    assert.match(text, "There is no simulation: its traced copy faults");
    assert.ok(payloads[0].timings);
  }),
);

testOnAvx2("costs that are measured for AVX2 have every class that AVX2 has", async () => {
  const costs = await measureMachine({ ...builtInHostTarget(), vectorBits: 256 });
  assert.equal(Object.keys(costs.instructions.gather), ["128", "256"]);
  const gathers = await assemblyOf(
    "vpxor %xmm1, %xmm1, %xmm1; vpcmpeqd %ymm2, %ymm2, %ymm2; vgatherdps %ymm2, (%rdi,%ymm1,4), %ymm0",
  );
  assert.ok((await simulateCall(gathers, [createArray(i8, [64]), 100n], costs)) > 100);
});

testOnAvx2("costs that no processor has are refused", async () => {
  const endless = { ...machine.instructions, integer: { 0: { cycles: 1e300, latency: 1 } } };
  for (const damage of [{ window: 1e9 }, { instructions: endless }, { surprises: [{ count: 0, cycles: 1 }] }])
    await withCosts({ ...machine, ...damage }, ({ fails }) =>
      fails(`${saxpy}\n%sweep @saxpy(2, f32[64], f32[64]) --backend native`, /no table of costs/),
    );
});

test.run();
