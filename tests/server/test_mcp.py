import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.support.service import COMMAND


def test_the_official_client_can_diagnose_verify_and_review(storm, tmp_path):
    arguments = ["mcp", "--bundle", str(storm.folder)]
    server = StdioServerParameters(command=COMMAND, args=arguments, env=dict(os.environ), cwd=tmp_path)

    async def session():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {"diagnose", "verify", "review"}
            assert all(tool.annotations.read_only_hint for tool in tools)
            calls = [
                ("diagnose", {}),
                ("verify", {"claim": "the database connection pool is full"}),
                ("review", {"diff": "-max_connections = 50\n+max_connections = 200"}),
                ("diagnose", {"source": "elsewhere"}),
            ]
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    report, verification, review, refusal = asyncio.run(session())
    assert report.structured_content["root_causes"][0]["entity"] == storm.cause
    assert "charts" not in report.structured_content["evidence"][0]
    assert verification.structured_content["result"] in ("refuted", "symptom")
    assert review.structured_content["edits"][0]["result"] == "masks_symptom"
    assert refusal.is_error and "choose one of: default" in refusal.content[0].text
