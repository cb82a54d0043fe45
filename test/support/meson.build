isolate = find_program('isolate')
run_job = find_program('run-job')
