// Stands in for libnvrtc.so. Its image only names the version and the target, such as "12.2 made sm_86".
// Each copy reads a file beside it, "stand-in.txt": the major and minor version, then the architectures.
// With the architecture 0 first, it fails as NVRTC does without its builtins.
// With STAND_IN_IS_SLOW set, a search kernel takes two seconds.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

namespace {

std::vector<int> description() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&description), &self);
    std::ifstream file(std::filesystem::path(self.dli_fname).replace_filename("stand-in.txt"));
    return {std::istream_iterator<int>(file), {}};
}

int give_size(const std::string* text, std::size_t* size) {
    *size = text->size() + 1;
    return 0;
}

int give_text(const std::string* text, char* place) {
    std::memcpy(place, text->c_str(), text->size() + 1);
    return 0;
}

}  // namespace

// clang-format off
extern "C" {
int nvrtcVersion(int* major, int* minor) {
    *major = description().at(0);
    *minor = description().at(1);
    return 0;
}
int nvrtcGetNumSupportedArchs(int* count) { *count = static_cast<int>(description().size()) - 2; return 0; }
int nvrtcGetSupportedArchs(int* architectures) {
    const std::vector<int> numbers = description();
    std::copy(numbers.begin() + 2, numbers.end(), architectures);
    return 0;
}
int nvrtcCreateProgram(std::string** program, const char* source, const char*, int, const char**, const char**) {
    *program = new std::string(source);
    return 0;
}
int nvrtcDestroyProgram(std::string** program) { delete *program; return 0; }
int nvrtcCompileProgram(std::string* program, int, const char** options) {
    const std::vector<int> numbers = description();
    if (numbers.at(2) == 0) {
        *program = "nvrtc: error: failed to open libnvrtc-builtins";
        return 1;
    }
    if (std::getenv("STAND_IN_IS_SLOW") != nullptr && program->find("search") != std::string::npos) {
        std::this_thread::sleep_for(std::chrono::seconds(2));
    }
    const std::string target = options[0];
    *program = std::to_string(numbers[0]) + "." + std::to_string(numbers[1]) + " made " +
               target.substr(target.find('=') + 1);
    return 0;
}
int nvrtcGetProgramLogSize(const std::string* program, std::size_t* size) { return give_size(program, size); }
int nvrtcGetCUBINSize(const std::string* program, std::size_t* size) { return give_size(program, size); }
int nvrtcGetPTXSize(const std::string* program, std::size_t* size) { return give_size(program, size); }
int nvrtcGetProgramLog(const std::string* program, char* log) { return give_text(program, log); }
int nvrtcGetCUBIN(const std::string* program, char* image) { return give_text(program, image); }
int nvrtcGetPTX(const std::string* program, char* image) { return give_text(program, image); }
}
// clang-format on
