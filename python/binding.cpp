// The extension module noncegrid._core. It passes options as text and results as plain tuples; the package
// beside it makes them feel like Python.
#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "python/background_search.hpp"
#include "python/calls.hpp"
#include "python/process_guard.hpp"
#include "search/verification.hpp"

namespace py = pybind11;

namespace noncegrid::python {
namespace {

using Values = std::map<std::string, std::string>;
using Inputs = std::vector<std::string>;

void take_gil_back(PyThreadState* state) {
    try {
        PyEval_RestoreThread(state);
    } catch (abi::__forced_unwind&) {
        // An exiting interpreter ends a daemon thread here, and unwinding would free objects without the
        // lock. The thread sleeps instead, as it does from Python 3.14 on.
        for (;;) {
            pause();
        }
    }
}

/// Runs `work`, which touches no Python object, while other Python threads run.
template <class Work>
auto without_gil(Work work) {
    std::optional<std::invoke_result_t<Work>> result;
    std::exception_ptr error;
    PyThreadState* const state = PyEval_SaveThread();
    try {
        result = work();
    } catch (...) {
        error = std::current_exception();
    }
    take_gil_back(state);
    if (error) {
        std::rethrow_exception(error);
    }
    return std::move(*result);
}

py::int_ to_int(Index number) {
    const py::int_ high(static_cast<std::uint64_t>(number >> 64));
    return (high << py::int_(64)) | py::int_(static_cast<std::uint64_t>(number));
}

py::list to_list(const std::vector<Field>& fields) {
    py::list list;
    for (const Field& field : fields) {
        list.append(py::make_tuple(field.name, py::bytes(field.value), field.is_json));
    }
    return list;
}

py::list to_list(const std::vector<Notice>& notices) {
    py::list list;
    for (const auto& [severity, text] : notices) {
        list.append(py::make_tuple(static_cast<int>(severity), printable(text)));
    }
    return list;
}

py::dict describe(const std::vector<Command>& commands) {
    py::dict described;
    for (const Command& command : commands) {
        py::list options;
        for (const Option& option : command.options()) {
            options.append(py::make_tuple(option.name, option.value_name, option.help));
        }
        described[py::str(command.name)] = py::make_tuple(command.input.name, command.input.many, options);
    }
    return described;
}

py::tuple verify(const std::string& puzzle, Inputs inputs, Values values) {
    std::vector<Notice> notices;
    const Notify keep = [&](Severity severity, const std::string& text) {
        notices.emplace_back(severity, text);
    };
    const Judgement judgement = without_gil([&, busy = std::make_unique<Busy>()]() mutable {
        // Stop being busy before taking the GIL back: a thread that forks holds it while it waits for us.
        const auto held = std::move(busy);
        Arguments arguments{std::move(values), std::move(inputs), keep};
        return verify_result(*prepare_call(Verb::verify, puzzle, arguments), arguments);
    });
    return py::make_tuple(to_list(notices), judgement.hash.hex(), judgement.hash.leading_zero_bits(),
                          printable(judgement.reason), to_list(judgement.fields));
}

py::tuple take_news(BackgroundSearch& search, double seconds) {
    const News news = without_gil([&] { return search.take_news(Seconds(seconds)); });
    py::list solutions;
    for (const auto& [solution, rendering] : news.solutions) {
        solutions.append(py::make_tuple(to_int(solution.index()), solution.hash().hex(),
                                        solution.hash().leading_zero_bits(), to_list(rendering.fields)));
    }
    py::object progress = py::none();
    if (const auto& now = news.progress) {
        progress = py::make_tuple(to_int(now->hashes), now->expected_hashes, now->elapsed.count(), now->rate,
                                  now->solutions);
    }
    return py::make_tuple(to_list(news.notices), solutions, progress, news.stage >= Stage::running,
                          news.stage == Stage::ended);
}

void translate_input_error(std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
    try {
        std::rethrow_exception(error);
    } catch (const InputError& refusal) {
        PyErr_SetString(PyExc_ValueError, printable(refusal.what()).c_str());
    }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
    guard_fork_and_exit();
    py::register_local_exception<ResourceError>(module, "ResourceError", PyExc_RuntimeError);
    py::register_local_exception_translator(translate_input_error);
    module.attr("ResourceError").attr("__module__") = "noncegrid";
    module.attr("version") = NONCEGRID_VERSION;
    module.def("search_table", [] { return describe(call_table(Verb::search)); });
    module.def("verify_table", [] { return describe(call_table(Verb::verify)); });
    module.def("suggestion",
               [](const std::string& word, const Inputs& known) { return suggestion(word, known); });
    module.def("verify", verify);
    py::class_<BackgroundSearch>(module, "Search", py::module_local())
        .def(py::init([](const std::string& puzzle, Inputs inputs, Values values, bool many) {
            return std::make_unique<BackgroundSearch>(puzzle, Arguments{std::move(values), std::move(inputs)},
                                                      many ? Wanted::many : Wanted::one);
        }))
        .def("take_news", take_news)
        .def("raise_failure", &BackgroundSearch::throw_failure)
        .def("stop", [](BackgroundSearch& search, double seconds) {
            return without_gil([&] { return search.stop(Seconds(seconds)); });
        });
}

}  // namespace noncegrid::python
