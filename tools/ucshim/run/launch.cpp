// Launchers are steered through the environment, which reaches one inside a script too.

#include "run/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <functional>

#include "base/log.hpp"
#include "base/parse.hpp"
#include "base/setting_table.hpp"
#include "installation.hpp"
#include "local_ucx.hpp"
#include "run/mca_files.hpp"
#include "transport/modules.hpp"
#include "transport/udp_offer.hpp"

namespace ucshim::tool {
namespace {

using Words = std::initializer_list<std::string_view>;
using Names = std::vector<std::string>;

constexpr const char* preload_separators = ": ";

bool is_one_of(std::string_view word, Words words) {
    return std::ranges::find(words, word) != words.end();
}

bool starts_with_any(std::string_view word, Words starts) {
    return std::ranges::any_of(starts, [&](auto start) { return word.starts_with(start); });
}

std::string_view file_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

void set_variable(const std::string& name, const std::string& value) {
    check_errno(setenv(name.c_str(), value.c_str(), 1), "setenv");
}

void set_default(const std::string& name, const std::string& value) {
    if (environment_variable(name).empty()) {
        set_variable(name, value);
    }
}

std::string extended(const std::string& list, const Names& more, const std::string& separator) {
    return (list.empty() ? "" : list + separator) + boost::join(more, separator);
}

Names other_preloads(const std::string& preloads) {
    Names entries;
    boost::split(entries, preloads, boost::is_any_of(preload_separators));
    std::erase_if(entries, [](const std::string& entry) {
        return entry.empty() || file_name(entry).starts_with("libucshim.so");
    });
    return entries;
}

std::string without_library(const std::string& preloads) {
    return boost::join(other_preloads(preloads), ":");
}

/// The user's own entries stay in front, as AddressSanitizer's must, but UCX's may not.
std::string with_library(const std::string& preloads) {
    const std::string library = library_path();
    if (library.find_first_of(preload_separators) != std::string::npos) {
        fail(UCS_ERR_INVALID_PARAM,
             "LD_PRELOAD cannot name {:?}; install ucshim in a path without spaces or colons",
             library);
    }
    Names entries = other_preloads(preloads);
    const auto is_ucx = [](const std::string& entry) {
        return starts_with_any(file_name(entry), {"libucs", "libuct", "libucp"});
    };
    entries.insert(std::ranges::find_if(entries, is_ucx), library);
    return boost::join(entries, ":");
}

/// What every rank must agree on.
Names variables_for_ranks() {
    Names names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        if (starts_with_any(assignment, {"LD_PRELOAD=", "MPIR_CVAR_NOLOCAL=", "UCX_", "UCSHIM_"})) {
            names.emplace_back(assignment.substr(0, assignment.find('=')));
        }
    }
    return names;
}

/// "genv" for -genv, --genv and -genv=VALUE alike, as the launchers have it.
std::string_view option_name(std::string_view word) {
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    return word.substr(0, word.find('='));
}

/// An option that is not listed may take one value. Too high a count only makes us look further
/// along the line.
std::size_t most_values(std::string_view option) {
    if (is_one_of(option, {"l", "prepend-rank", "v", "verbose", "q", "quiet", "genvall", "genvnone",
                           "envall", "envnone", "oversubscribe", "allow-run-as-root", "tag-output",
                           "report-bindings", "use-hwthread-cpus"})) {
        return 0;
    }
    return option.ends_with("mca") || is_one_of(option, {"genv", "env"}) ? 2 : 1;
}

/// A command, which may hold an MPI launcher with its options, and then programs with their own.
class LaunchLine {
public:
    explicit LaunchLine(Command command) : words_(std::move(command)) {
        const auto launcher = std::ranges::find_if(words_, [](const std::string& word) {
            return starts_with_any(file_name(word), {"mpiexec", "mpirun", "orterun", "oshrun"});
        });
        first_option_ = launcher - words_.begin();
        if (launcher != words_.end()) {
            launcher_folder_ = std::filesystem::path(*launcher).parent_path();
            ++first_option_;
        }
    }

    const Command& command() const { return words_; }

    /// Empty unless the line names one.
    const std::filesystem::path& launcher_folder() const { return launcher_folder_; }

    bool has(Words names) {
        return std::ranges::any_of(
            options(), [&](const Option& option) { return is_one_of(option.name, names); });
    }

    /// The VALUE of `--mca name VALUE`, or null.
    std::string* mca_value(std::string_view name) {
        for (const Option& option : options()) {
            if (is_one_of(option.name, {"mca", "gmca"}) && option.values.size() == 2 &&
                option.values[0].text() == name) {
                return option.values[1].word;
            }
        }
        return nullptr;
    }

    /// The user's own options come later, and so win.
    void prepend(const Command& options) {
        words_.insert(words_.begin() + first_option_, options.begin(), options.end());
    }

    /// Changes a variable wherever an option sets it, since that overrides the environment.
    void rewrite_variable(const std::string& name,
                          const std::function<std::string(const std::string&)>& change) {
        for (const Option& option : options()) {
            if (!is_one_of(option.name, {"genv", "env", "x"}) || option.values.empty()) {
                continue;
            }
            Value value = option.values.front();
            if (value.text().starts_with(name + '=')) {
                value.start += name.size() + 1;
            } else if (value.text() == name && option.values.size() == 2) {
                value = option.values.back();
            } else {
                continue;
            }
            value.word->replace(value.start, std::string::npos, change(value.text()));
        }
    }

private:
    /// A word, or its end.
    struct Value {
        std::string* word;
        std::size_t start = 0;

        std::string text() const { return word->substr(start); }
    };

    struct Option {
        std::string name;
        std::vector<Value> values;

        bool is_complete() const {
            const bool is_assignment =
                !values.empty() && values.front().text().find('=') != std::string::npos;
            return is_assignment || values.size() >= most_values(name);
        }
    };

    /// The launcher's own. A program's arguments last until the ":" before the next program.
    std::vector<Option> options() {
        std::vector<Option> found;
        auto word = words_.begin() + first_option_;
        while (word != words_.end()) {
            if (!word->starts_with('-') || *word == "--") {
                word = std::find(word, words_.end(), ":");
                word += word != words_.end() ? 1 : 0;
                continue;
            }
            Option& option = found.emplace_back(Option{std::string(option_name(*word))});
            if (const std::size_t equals = word->find('='); equals != std::string::npos) {
                option.values.push_back({&*word, equals + 1});
            }
            // The second of two values may be anything, as in `-genv FLAGS -O2`.
            for (++word; word != words_.end() && !option.is_complete() &&
                         (!word->starts_with('-') || !option.values.empty());
                 ++word) {
                option.values.push_back({&*word});
            }
        }
        return found;
    }

    Command words_;
    std::filesystem::path launcher_folder_;
    std::ptrdiff_t first_option_;
};

void choose_transport(LaunchLine& line, const RunOptions& options) {
    std::string list = options.transport;
    if (options.transport == transport::udp_module.transport) {
        // UCX_TLS also reaches processes that have no udp: those on an unsupported UCX, which we
        // cannot foresee, and those without the preload.
        list += ",tcp";
    }
    list += options.all_traffic ? ",self" : ",sm,self";
    const auto replace = [&](const std::string& old) -> const std::string& {
        if (!is_one_of(parse::normalised(old), {"", list})) {
            log::write_line(
                fmt::format("ucshim: --transport sets UCX_TLS={}, in place of {:?}", list, old));
        }
        return list;
    };
    set_variable("UCX_TLS", replace(local_variable("UCX_TLS")));
    line.rewrite_variable("UCX_TLS", replace);
    // MPICH has shared memory of its own, above UCX.
    if (options.all_traffic) {
        set_default("MPIR_CVAR_NOLOCAL", "1");
    }
}

/// Slurm's PMIx plugin may connect its daemons through UCX. They take the job's UCX_TLS but not
/// its preload, so a list that counts on udp alone would leave them no transport.
void keep_slurm_connected() {
    const std::string list = environment_variable("UCX_TLS");
    if (transport::udp_offer::names_transport(list, transport::udp_module.transport) &&
        !transport::udp_offer::names_transport(list, "tcp")) {
        set_default("SLURM_PMIX_DIRECT_CONN_UCX", "false");
    }
}

/// An Open MPI parameter as the line, the environment or those files set it, or empty.
std::string parameter(LaunchLine& line, const McaFiles& files, const std::string& name) {
    if (const std::string* value = line.mca_value(name)) {
        return *value;
    }
    const std::string value = environment_variable("OMPI_MCA_" + name);
    return value.empty() ? read_mca_parameter(files, name) : value;
}

/// The site's file is not the user's: Debian's is what switches UCX off.
std::string users_parameter(LaunchLine& line, const std::string& name) {
    return parameter(line, users_mca_files(), name);
}

void set_parameter(LaunchLine& line, const std::string& name, const std::string& value) {
    if (std::string* on_line = line.mca_value(name)) {
        *on_line = value;
    } else {
        set_variable("OMPI_MCA_" + name, value);
    }
}

/// By itself Open MPI takes UCX only on Mellanox HCAs, if at all. A component is forced only where
/// an option needs it: an Open MPI may lack it, and version 4's osc/ucx has crashes of its own.
void make_open_mpi_use_ucx(LaunchLine& line, const RunOptions& options) {
    // Lifts the site's exclusions, and leaves the choice to Open MPI's priorities. Among pml
    // components ucx is first. Among osc components it follows those that work within a host.
    const std::string any_component = "^none";
    const auto supply = [&](const Names& synonyms, const std::string& value) {
        const auto is_set = [&](const auto& name) { return !users_parameter(line, name).empty(); };
        if (std::ranges::none_of(synonyms, is_set)) {
            set_variable("OMPI_MCA_" + synonyms.front(), value);
        }
    };
    supply({"pml"}, options.transport.empty() ? any_component : "ucx");
    if (!options.transport.empty()) {
        // Only sm can do MPI_Win_allocate_shared.
        supply({"osc"}, options.all_traffic ? "ucx,sm" : any_component);
    }
    supply({"opal_common_ucx_tls", "pml_ucx_tls", "osc_ucx_tls"}, "any");
    supply({"opal_common_ucx_devices", "pml_ucx_devices", "osc_ucx_devices"}, "any");
}

/// Open MPI gives a launch agent's words to a shell under ssh, but not under Slurm, so no quoting
/// suits both.
bool needs_no_quoting(const std::string& word) {
    return boost::all(word, boost::is_alnum() || boost::is_any_of("%+,-./:=@^_"));
}

/// Starts Open MPI 4's daemons with the variables, which their ranks inherit. This agrees with
/// every way in which a job may forward its own, even inside a script. Returns those left over.
Names forward_by_launch_agent(LaunchLine& line, const McaFiles& files, const Names& names) {
    const std::string agent = parameter(line, files, "orte_launch_agent");
    Names words;
    boost::split(words, agent.empty() ? "env orted" : agent, boost::is_any_of(" "));
    // The module file's agent has this form. Another, such as a container's, may drop variables.
    const auto is_assignment = [](const std::string& word) { return boost::contains(word, "="); };
    if (line.has({"launch-agent"}) || words.front() != "env" || words.back() != "orted" ||
        !std::all_of(words.begin() + 1, words.end() - 1, is_assignment)) {
        return names;
    }
    Names left_over;
    for (const std::string& name : names) {
        if (std::string word = name + '=' + environment_variable(name); needs_no_quoting(word)) {
            words.insert(words.end() - 1, std::move(word));
        } else {
            left_over.push_back(name);
        }
    }
    set_parameter(line, "orte_launch_agent", boost::join(words, " "));
    if (agent.empty()) {
        // Version 5 may take that for its own agent, and has no orted.
        const std::string own = parameter(line, files, "prte_launch_agent");
        set_default("PRTE_MCA_prte_launch_agent", own.empty() ? "prted" : own);
    }
    return left_over;
}

/// Open MPI 4 refuses to start if it has both mca_base_env_list and -x, so the job's choice between
/// them decides ours.
void forward_by_list(LaunchLine& line, const McaFiles& files, const Names& names) {
    const std::string env_list = "mca_base_env_list";
    if (const std::string list = parameter(line, files, env_list); !list.empty()) {
        const std::string delimiter = parameter(line, files, env_list + "_delimiter");
        set_parameter(line, env_list, extended(list, names, delimiter.empty() ? ";" : delimiter));
    } else if (line.has({"tune"})) {
        for (const std::string& name : names) {
            line.prepend({"-x", name});
        }
    } else {
        // Version 4 keeps a tune file's -x options here. They apply to every program of a job.
        set_variable("OMPI_MCA_mca_base_env_list_internal", boost::join(names, ";"));
    }
}

/// Open MPI gives other hosts only the variables that it is told to.
void forward_under_open_mpi(LaunchLine& line, const Names& names) {
    const McaFiles files = all_mca_files(line.launcher_folder());
    if (const Names left_over = forward_by_launch_agent(line, files, names); !left_over.empty()) {
        forward_by_list(line, files, left_over);
    }
    // Version 5 leaves the work to PMIx.
    const std::string harvest = "PMIX_MCA_pmdl_ompi_include_envars";
    const std::string patterns = environment_variable(harvest);
    set_variable(harvest, extended(patterns.empty() ? "OMPI_*,OPAL_*" : patterns, names, ","));
}

/// MPICH's Hydra forwards the whole environment, unless it is told not to.
void forward_under_hydra(LaunchLine& line, const Names& names) {
    if (line.has({"genvnone", "envnone", "genvlist", "envlist"})) {
        for (const std::string& name : names) {
            line.prepend({"-genv", name, environment_variable(name)});
        }
    }
}

}  // namespace

Command prepare_launch(const RunOptions& options) {
    const auto edit_preloads = options.is_on_stock() ? without_library : with_library;
    set_variable("LD_PRELOAD", edit_preloads(environment_variable("LD_PRELOAD")));
    LaunchLine line(options.command);
    line.rewrite_variable("LD_PRELOAD", edit_preloads);
    if (options.is_on_stock()) {
        // A site may preload the library by other means, such as /etc/ld.so.preload.
        set_variable("UCSHIM_UDP", "n");
        set_variable("UCSHIM_UD_VERBS", "n");
    }
    if (!options.transport.empty()) {
        choose_transport(line, options);
    }
    keep_slurm_connected();
    make_open_mpi_use_ucx(line, options);
    const Names names = variables_for_ranks();
    forward_under_open_mpi(line, names);
    forward_under_hydra(line, names);
    return line.command();
}

bool open_mpi_avoids_ucx(const Command& command) {
    LaunchLine line(command);
    const std::string pml = users_parameter(line, "pml");
    return pml.starts_with('^') == (pml.find("ucx") != std::string::npos);
}

}  // namespace ucshim::tool
