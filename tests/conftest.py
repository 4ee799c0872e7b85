from hypothesis import settings

from tests.support.builds import build_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--refresh", action="store_true", help="rewrite the generated files that tests keep current"
    )


def pytest_configure():
    build_folder()  # before any parallel worker starts, so that they share it
