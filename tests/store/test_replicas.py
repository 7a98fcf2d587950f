"""Two server processes on one PostgreSQL."""

import json
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from sopdesk.store import tables
from tests.support.fake_models import call, say
from tests.support.http import ADMIN_KEY, client, search, server_process
from tests.support.stores import as_environment, on_servers
from tests.support.waiting import PATIENCE, wait_until

JOBS, APPROVALS = 8, 6


@on_servers
def test_each_job_and_each_approval_is_taken_exactly_once(store, desk, fake, mailbox, tmp_path):
    settings = store.settings_for(desk.settings.home) | fake.settings("openai-compatible") | mailbox.settings
    homes = [tmp_path / "one", tmp_path / "two"]
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        starts = [server_process(as_environment(settings | {"admin_key": ADMIN_KEY, "home": home})) for home in homes]
        servers = list(pool.map(stack.enter_context, starts))
        replicas = [stack.enter_context(client(server.url)) for server in servers]

        def send(replica, base, files):
            replica.post("/v1/knowledge-bases", json={"name": base})
            parts = [("file", (f"{base}-{n}.txt", f"Rule {n} of {base} is about leave.")) for n in range(files)]
            return replica.post(f"/v1/knowledge-bases/{base}/documents?wait=0", files=parts).json()["job_id"]

        def carried_out(server):
            return [json.loads(line)["job_id"] for line in list(server.log) if '"event": "job"' in line]

        def times_added():
            return Counter(entry.target for entry in desk.audit_log.list(action="document", limit=1000).items)

        def is_shared_out():
            """The quicker replica may take every job, so the other is sent more until it has taken one."""
            counts = [len(carried_out(server)) for server in servers]
            if sum(counts) >= len(jobs) and 0 in counts:
                jobs.append(send(replicas[counts.index(0)], f"team{len(jobs)}", 2))
            return sum(counts) >= len(jobs)

        jobs = [send(replicas[n % 2], f"team{n}", 2) for n in range(JOBS)]
        wait_until(is_shared_out)
        assert sorted(carried_out(servers[0]) + carried_out(servers[1])) == sorted(jobs)
        assert all(map(carried_out, servers)) and list(times_added().values()) == [1] * len(jobs) * 2
        assert search(replicas[0], "team3") == search(replicas[1], "team3") != []

        mail = call("send_email", to=["hr@example.com"], subject="Leave", body="Please.")
        fake.play(lambda asked: say("Sent.") if asked.results else mail)
        for number in range(APPROVALS):
            waiting = replicas[number % 2].post("/v1/ask", json={"question": "Mail HR"}).json()
            path = f"/v1/runs/{waiting['run_id']}/approvals/{waiting['pending_approvals'][0]['id']}"
            replies = list(
                pool.map(lambda replica, path=path: replica.post(path, json={"approve": True}), replicas * 2)
            )
            assert [reply.json()["answer"] for reply in replies] == ["Sent."] * 4
            assert len(mailbox.mails) == number + 1

        # One replica dies in the middle of a job, and the other finishes it.
        servers[1].send_signal(signal.SIGSTOP)  # so that the first takes the job
        job = send(replicas[0], "large", 40)
        wait_until(lambda: desk.jobs.get(job).files)
        servers[0].kill()
        servers[1].send_signal(signal.SIGCONT)
        assert len(desk.jobs.get(job).files) < 40
        with desk._database.writing() as connection:  # rather than wait for the lease to run out
            connection.execute(tables.jobs.update().values(free_at=tables.jobs.c.created_at))
        assert replicas[1].get(f"/v1/jobs/{job}?wait={PATIENCE}").json()["counts"]["added"] == 40
        assert set(times_added().values()) == {1}
    assert not [home for home in homes if home.exists()]
