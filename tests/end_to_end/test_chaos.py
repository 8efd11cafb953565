from benchmarks import chaos


def test_no_job_is_lost_doubled_or_wrong_through_one_kill_of_each_kind(tmp_path):
    assert chaos.run(tmp_path, jobs=120, kills=len(chaos.VICTIMS), seed=0).missed == []
