"""jupyter_kernel_test's suite, with a sample for each test that applies. Lanebook has no pager and never clears output."""

import unittest

import jupyter_kernel_test

HELLO = r'''@text = constant [13 x i8] c"hello, world\00"
declare i32 @puts(ptr)
define void @hello() {
  call i32 @puts(ptr @text)
  ret void
}
%run @hello()'''

ANSWER = """func.func @answer() -> i32 {
  %c = arith.constant 42 : i32
  return %c : i32
}
"""

PLAN = """%%vplan
VPlan 'Initial VPlan for VF={4},UF>=1' {
body:
  WIDEN ir<%b> = add ir<%a>, ir<1>
No successors
}"""


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "lanebook"
    language_name = "lanebook"
    file_extension = ".mlir"
    code_hello_world = HELLO
    # The test sets LANEBOOK_SPEED=report, so this is a warning.
    code_stderr = ANSWER + "%expect @answer() speedup > 1e6"
    completion_samples = [{"text": "%be", "matches": ["%bench"]}, {"text": "a = f32[4] io", "matches": ["iota"]}]
    complete_code_samples = [ANSWER, "N = 4", "%help"]
    incomplete_code_samples = ["func.func @f() {", "%%c\nint f(void) {"]
    invalid_code_samples = ["%nonsense", "%%cobol"]
    code_generate_error = "func.func @f() { arith.nonsense }"
    code_execute_result = [{"code": ANSWER + "%run @answer()", "mime": "application/vnd.lanebook.table.v1+json"}]
    code_display_data = [{"code": PLAN, "mime": "image/svg+xml"}, {"code": "%help", "mime": "text/html"}]
    code_history_pattern = "*%run @answ?r*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "%bench"


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "lanebook"
    support_iopub_welcome = True


if __name__ == "__main__":
    unittest.main(verbosity=2)
