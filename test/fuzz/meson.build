# libFuzzer needs clang, whatever builds the rest. One translation unit keeps that build short.
fuzz_sources = files('live_engine.cpp', 'live_transfers.cpp', 'parsers.cpp')
fuzzed_sources = protocol_sources + rma_sources + files(
  '../../lib/base/buffer.cpp', '../../lib/base/log.cpp', '../../lib/base/parse.cpp',
  '../../lib/containers/arbiter.cpp',
  '../../lib/containers/conn_match.cpp', '../../lib/containers/frag_list.cpp',
  '../../lib/wire/udp/address.cpp', '../../lib/wire/verbs/address.cpp',
  '../protocol/network.cpp', '../protocol/simulated_link.cpp')

fuzz_command = [find_program('clang++'), '-std=c++20', '-O1', '-gline-tables-only',
                '-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all',
                # These depend on addresses, so runs from one seed would differ.
                '-fno-sanitize=vptr', '-fno-sanitize-coverage=trace-cmp,stack-depth',
                '-D_GLIBCXX_ASSERTIONS', '-DXXH_INLINE_ALL=',
                '-I@SOURCE_ROOT@/lib', '-I@SOURCE_ROOT@/include', '-I@SOURCE_ROOT@/test']
foreach source : fuzzed_sources + fuzz_sources
  fuzz_command += ['-include', source]
endforeach

fuzzer = custom_target(
  'fuzz', output: 'fuzz', depfile: 'fuzz.d', build_by_default: true,
  command: fuzz_command + ['-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '-x', 'c++', '/dev/null',
                           '-lfmt'])

# Never built: it puts the targets into the compilation database, for the linters.
static_library('fuzz_targets', fuzz_sources, dependencies: [simulator_dep, rma_dep],
               build_by_default: false)

foreach target, runs : {'packet': 100000, 'address': 30000, 'frames': 100000,
                       'engine': 3000, 'rma': 1500}
  test('fuzz ' + target, find_program('env'),
       args: ['FUZZ_TARGET=' + target, fuzzer, '-seed=1', '-runs=@0@'.format(runs),
              '-len_control=0', '-use_cmp=0', '-use_memmem=0', '-malloc_limit_mb=64',
              '-max_len=@0@'.format(target in ['engine', 'rma'] ? 1024 : 128)],
       suite: 'fuzz', timeout: 600)
endforeach
