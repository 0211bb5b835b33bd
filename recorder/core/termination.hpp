#pragma once

namespace caliq::recorder {

/// Has SIGTERM, SIGINT, SIGHUP and SIGXCPU call `finish` before they end the process, unless the
/// program handles or ignores them. A handler that the program sets later takes over.
void finish_on_termination(void (*finish)());

/// Call before a thread records. It does something only the first time after a fork.
void guard_forked_child();

/// Whether such a signal is being put off. Whoever waits inside the recorder must then give up.
bool is_terminating();

/// For a program that reaches its exit while the signal is being put off.
void end_if_terminating();

/// Kills the process if it is still there in half a minute.
void limit_time_to_finish();

}  // namespace caliq::recorder
