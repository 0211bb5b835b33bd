#pragma once

namespace caliq::recorder {

/// Has SIGTERM call `finish` before it ends the process, unless the program handles or ignores
/// that signal. A handler that the program sets later takes over.
void finish_on_termination(void (*finish)());

/// For a program that reaches its exit while the signal is being put off.
void end_if_terminating();

/// Kills the process if it is still there in half a minute.
void limit_time_to_finish();

}  // namespace caliq::recorder
