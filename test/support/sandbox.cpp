#include "test/support/sandbox.hpp"

#include <fcntl.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "format/io/file.hpp"

namespace caliq::test {
namespace {

constexpr int overwrite = O_WRONLY | O_CREAT | O_TRUNC;

pid_t start(const std::string& directory, const std::string& command,
            const std::array<const File*, 3>& streams) {
  std::array<std::string, 3> words{
      "bash", "-c",
      "set -o pipefail; export LC_ALL=C TERM=xterm NO_COLOR= PATH='" CALIQ_PROGRAMS
      "':$PATH; cd '" +
          directory + "' || exit\n" + command};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream)->descriptor(), stream);
  }
  pid_t child = 0;
  errno = posix_spawnp(&child, "bash", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno != 0) throw system_error("bash", "start");
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw system_error("bash", "wait");
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// A terminal that nobody has open any more reports an error in place of an end.
std::string read_to_end(const File& file) {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  for (ssize_t count = 0; (count = read(file.descriptor(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

std::string read_file(const std::string& path) {
  return read_to_end(File::open(path, O_RDONLY));
}

Sandbox::Sandbox() : root_(std::filesystem::temp_directory_path() / "caliq-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw system_error(root_, "create");
  path_ = root_ + "/files";
  std::filesystem::copy(CALIQ_TEST_SOURCES "/data", path_,
                        std::filesystem::copy_options::recursive);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Sandbox::write(const std::string& name, const std::string& content) const {
  const std::filesystem::path file = path_ + "/" + name;
  std::filesystem::create_directories(file.parent_path());
  File::open(file, overwrite).write(content);
}

Outcome Sandbox::run(const std::string& command) const {
  const File in = File::open("/dev/null", O_RDONLY);
  const File out = File::open(root_ + "/out", overwrite);
  const File err = File::open(root_ + "/err", overwrite);
  const int status = wait_for(start(path_, command, {&in, &out, &err}));
  return {status, read_file(out.name()), read_file(err.name())};
}

Outcome Sandbox::run_on_terminal(const std::string& command) const {
  std::array<int, 2> ends{};
  winsize size{.ws_row = 50, .ws_col = 120, .ws_xpixel = 0, .ws_ypixel = 0};
  if (openpty(ends.data(), &ends[1], nullptr, nullptr, &size) != 0) {
    throw system_error("a terminal", "open");
  }
  const File screen(ends[0], "the screen");
  File terminal(ends[1], "the terminal");
  termios settings{};
  tcgetattr(terminal.descriptor(), &settings);
  settings.c_oflag &= ~static_cast<tcflag_t>(OPOST);  // or every LF would become CR LF
  tcsetattr(terminal.descriptor(), TCSANOW, &settings);

  const pid_t child = start(path_, command, {&terminal, &terminal, &terminal});
  terminal.close();
  std::string shown = read_to_end(screen);
  return {wait_for(child), std::move(shown), ""};
}

}  // namespace caliq::test
