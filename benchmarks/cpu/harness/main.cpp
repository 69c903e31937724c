// Checks and times the workloads that it is linked with.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

#include "trial.h"

namespace {

constexpr char kUsage[] = R"(usage: PROGRAM [--scale FACTOR] [--repeat COUNT] [--small] [PREFIX...]

Runs the workloads whose names start with a PREFIX, or all of them.
  --scale   multiplies the work, by up to 16
  --repeat  the most launches that are timed after the warm-up (7)
  --small   a little work, timed once, for tests

Prints a line for each: its name, the seconds of its best launch and of its first, the bytes of its
buffers, and the process's peak resident KiB so far. The status is 1 if an output is wrong.
)";

// Beyond this, the largest array has more elements than an int can count.
constexpr double kLargestScale = 16;
constexpr double kSmallScale = 0.003;

struct Settings {
    double scale = 1;
    int repeats = 7;
    std::vector<std::string> prefixes;
};

std::vector<const Workload *> &workloads() {
    static std::vector<const Workload *> all;
    return all;
}

[[noreturn]] void refuse(const std::string &word) {
    fprintf(stderr, "cannot use `%s`\n%s", word.c_str(), kUsage);
    exit(2);
}

bool hasPrefix(const Workload *workload, const std::string &prefix) {
    return std::string(workload->name).rfind(prefix, 0) == 0;
}

double positiveNumber(const char *word, double largest) {
    char *end;
    double number = strtod(word, &end);
    if (*end != '\0' || !(number > 0 && number <= largest)) refuse(word);
    return number;
}

Settings parseArguments(int argc, char **argv) {
    Settings settings;
    for (int i = 1; i < argc; ++i) {
        std::string word = argv[i];
        auto isNamed = [&](const Workload *workload) { return hasPrefix(workload, word); };
        if (word == "--small") {
            settings.scale = kSmallScale;
            settings.repeats = 1;
        } else if (word == "--scale" && i + 1 < argc) {
            settings.scale = positiveNumber(argv[++i], kLargestScale);
        } else if (word == "--repeat" && i + 1 < argc) {
            settings.repeats = int(positiveNumber(argv[++i], 1e6));
        } else if (std::any_of(workloads().begin(), workloads().end(), isNamed)) {
            settings.prefixes.push_back(word);
        } else {
            refuse(word);
        }
    }
    if (settings.prefixes.empty()) settings.prefixes.push_back("");
    return settings;
}

}  // namespace

Workload::Workload(const char *name, void (*run)(Trial &)) : name(name), run(run) {
    workloads().push_back(this);
}

int main(int argc, char **argv) {
    Settings settings = parseArguments(argc, argv);
    int status = 0;
    for (const Workload *workload : workloads()) {
        auto matches = [&](const std::string &prefix) { return hasPrefix(workload, prefix); };
        if (std::none_of(settings.prefixes.begin(), settings.prefixes.end(), matches)) continue;
        try {
            Trial trial(workload->name, settings.scale, settings.repeats);
            workload->run(trial);
        } catch (const std::exception &fault) {
            fprintf(stderr, "%s failed: %s\n", workload->name, fault.what());
            status = 1;
        }
    }
    return status;
}
