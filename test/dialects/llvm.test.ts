import { test } from "uvu";
import * as assert from "uvu/assert";
import {
  copyAccessTags,
  dropScopeTags,
  scopesAreApartAcrossIterations,
  tagsProveNoAlias,
} from "../../src/dialects/llvm/alias-tags.js";
import { isExternallyVisible, mayInline } from "../../src/dialects/llvm/functions.js";
import { globalImage } from "../../src/dialects/llvm/globals.js";
import { cloneOp } from "../../src/ir/clone.js";
import { effectsOf } from "../../src/ir/effects.js";
import { calleeName, symbolTable } from "../../src/ir/symbols.js";
import { printLlvm } from "../../src/syntax/llvm/index.js";
import { parseMlir } from "../../src/syntax/mlir/index.js";
import { errorsOf, opsNamed, readLlvm } from "../support/llvm.js";

const readMlir = (text) => parseMlir({ name: "in.mlir", text });
const imageOf = (module, name) => globalImage(symbolTable(module).get(name));

test("a global's image follows the data layout", () => {
  const text = `@a = global [2 x i32] [i32 1, i32 2]
    @b = global { i8, i16, ptr, float } { i8 -1, i16 258, ptr getelementptr ([2 x i32], ptr @a, i64 0, i64 1), float 1.0 }
    @c = external global i8`;
  const image = imageOf(readLlvm(`target datalayout = "E-p:32:32"\n${text}`), "b");
  assert.equal([...image.bytes], [255, 0, 1, 2, 0, 0, 0, 0, 0x3f, 0x80, 0, 0]);
  assert.equal(image.relocations, [{ offset: 4, size: 4, symbol: "a", addend: 4 }]);
  assert.equal(imageOf(readLlvm(text), "b").relocations, [{ offset: 8, size: 8, symbol: "a", addend: 4 }]);
  assert.is(imageOf(readLlvm(text), "c"), undefined);
});

test("a global of MLIR may be dense in several dimensions, or computed by its region", () => {
  const module = readMlir(`
    llvm.mlir.global @grid(dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>) : !llvm.array<2 x array<2 x i8>>
    llvm.mlir.global internal constant @pair() : !llvm.struct<(i16, ptr)> {
      %0 = llvm.mlir.undef : !llvm.struct<(i16, ptr)>
      %1 = llvm.mlir.constant(5 : i16) : i16
      %2 = llvm.insertvalue %1, %0[0] : !llvm.struct<(i16, ptr)>
      %3 = llvm.mlir.addressof @grid : !llvm.ptr
      %4 = llvm.insertvalue %3, %2[1] : !llvm.struct<(i16, ptr)>
      llvm.return %4 : !llvm.struct<(i16, ptr)>
    }`);
  assert.equal([...imageOf(module, "grid").bytes], [1, 2, 3, 4]);
  assert.equal(imageOf(module, "pair").relocations, [{ offset: 8, size: 8, symbol: "grid", addend: 0 }]);
  assert.match(printLlvm(module), "[[2 x i8] [i8 1, i8 2], [2 x i8] [i8 3, i8 4]]");
  assert.match(printLlvm(module), "{ i16 5, ptr @grid }");
});

test("an initializer that only a linker can compute is an error", async () => {
  const module = readLlvm("@a = global i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @a to i64))");
  assert.match((await errorsOf(() => imageOf(module, "a")))[0], "1:1 @a cannot be laid out");
});

test("a call's effects follow its callee's attributes", () => {
  for (const [attributes, expected] of [
    ["", "read write other"],
    ["memory(none) nounwind willreturn", ""],
    ["memory(none) nounwind", "other"],
    ["readonly argmemonly nounwind willreturn", "read:p"],
    ["memory(read, argmem: readwrite) nounwind willreturn", "read write:p"],
    ["memory(inaccessiblemem: write) nounwind willreturn", "other"],
  ]) {
    const module = readLlvm(`declare void @g(ptr) ${attributes}
      define void @f(ptr %p) {
        call void @g(ptr %p)
        ret void
      }`);
    const effects = effectsOf(opsNamed(module, "llvm.call")[0]);
    assert.is(effects.map(({ kind, on }) => (on ? `${kind}:${on.name}` : kind)).join(" "), expected, attributes);
  }
});

test("only a plain function may be inlined, and only a private one is hidden", () => {
  const heads = ["void @plain(ptr)", "internal void @own(ptr)", "weak void @weak(ptr)", "void @marked(ptr) noinline"];
  const all = [...heads, "void @copying(ptr byval(i8))"];
  const calls = all.map((head) => `call void ${/@\w+/.exec(head)}(ptr null)`).join("\n");
  const module = readLlvm(`${all.map((head) => `define ${head} { ret void }`).join("\n")}
    define void @f() { ${calls} ret void }`);
  const symbols = symbolTable(module);
  const inlined = opsNamed(module, "llvm.call").filter((call) => mayInline(call, symbols.get(calleeName(call))));
  assert.equal(inlined.map(calleeName), ["plain", "own"]);
  assert.equal(
    [...symbols.keys()].filter((name) => !isExternallyVisible(symbols.get(name))),
    ["own"],
  );
});

const typeNodes = `!0 = !{!"root"}
  !1 = !{!"char", !0, i64 0}
  !2 = !{!"int", !1, i64 0}
  !3 = !{!"float", !1, i64 0}
  !4 = !{!"", !2, i64 0, !2, i64 4}
  !5 = !{!"", !3, i64 0, !4, i64 4}
  !6 = !{!"int", !{!"other root"}, i64 0}`;

function twoStores(first, second, metadata) {
  const text = `define void @f(ptr %p, ptr %q) {
    store i32 0, ptr %p, ${first}
    store i32 0, ptr %q, ${second}
    ret void
  }\n${metadata}`;
  return [text, printLlvm(readLlvm(text))].map((form) => opsNamed(readLlvm(form), "llvm.store"));
}

test("type tags keep apart what LLVM keeps apart, also after printing", () => {
  for (const [first, second, expected] of [
    ["!2, !2, i64 0", "!3, !3, i64 0", true],
    ["!2, !2, i64 0", "!1, !1, i64 0", false],
    ["!2, !2, i64 0", "!4, !2, i64 4", false],
    ["!4, !2, i64 0", "!4, !2, i64 4", true],
    ["!5, !2, i64 8", "!4, !2, i64 4", false],
    ["!5, !2, i64 4", "!4, !2, i64 4", true],
    ["!5, !2, i64 4", "!4, !2, i64 0", false],
    ["!3, !3, i64 0", "!6, !6, i64 0", false],
  ]) {
    for (const [a, b] of twoStores(`!tbaa !{${first}}`, `!tbaa !{${second}}`, typeNodes)) {
      assert.equal([tagsProveNoAlias(a, b), tagsProveNoAlias(b, a)], [expected, expected], `${first} and ${second}`);
    }
  }
});

const scopeNodes = "!0 = distinct !{!0}\n!1 = distinct !{!1, !0}\n!2 = distinct !{!2, !0}";

test("scopes keep accesses apart when all of a domain's are excluded, until they are inlined", () => {
  for (const [a, b] of twoStores("!alias.scope !{!1, !2}", "!noalias !{!1}", scopeNodes))
    assert.not(tagsProveNoAlias(a, b));
  for (const [a, b] of twoStores("!alias.scope !{!1}", "!noalias !{!1, !2}", scopeNodes)) {
    assert.ok(tagsProveNoAlias(b, a));
    dropScopeTags(a);
    assert.not(tagsProveNoAlias(b, a));
  }
});

test("a scope that is declared in a loop says nothing about two iterations", () => {
  const declaration = "call void @llvm.experimental.noalias.scope.decl(metadata !{!1})";
  const storesWith = (before, inside) =>
    opsNamed(
      readLlvm(`define void @f(ptr %p, ptr %q) {
        ${before}
        br label %loop
      loop:
        ${inside}
        store i32 0, ptr %p, !alias.scope !{!1}
        store i32 0, ptr %q, !noalias !{!1}
        br label %loop
      }\n${scopeNodes}`),
      "llvm.store",
    );
  assert.ok(tagsProveNoAlias(...storesWith(declaration, "")));
  const [a, b] = storesWith("", declaration);
  assert.not(tagsProveNoAlias(a, b));
  const copy = cloneOp(a);
  copy.attributes.clear();
  copyAccessTags(a, copy);
  assert.is(copy.attributes.size, 0);
});

test("a local scope holds for an inner loop that follows its one declaration", () => {
  const declaration = '"lanebook.scope_declaration"() {scope = "0/1/local"} : () -> ()';
  const holds = (before, inside) => {
    const module = readMlir(`func.func @f(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32) {
      ${before}
      scf.for %i = %n to %n step %n : i32 {
        ${inside}
        llvm.store %i, %p {lanebook.alias_scopes = ["0/1/local"]} : i32, !llvm.ptr
        llvm.store %i, %q {lanebook.noalias_scopes = ["0/1/local"]} : i32, !llvm.ptr
      }
      return
    }`);
    return scopesAreApartAcrossIterations(...opsNamed(module, "llvm.store"), opsNamed(module, "scf.for")[0]);
  };
  assert.equal([holds(declaration, ""), holds("", declaration), holds(declaration, declaration)], [true, false, false]);
});

test.run();
