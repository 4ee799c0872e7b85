import typer


def presets() -> None:
    """List the bundled drivetrains and scenarios."""
    from halfshaft.api.presets import presets as listed

    groups = listed()
    width = max(len(name) for group in groups.values() for name in group)
    for key, heading in (("drivetrains", "Drivetrains (SOURCE)"), ("scenarios", "\nScenarios (--scenario)")):
        typer.echo(heading)
        for name, summary in groups[key].items():
            typer.echo(f"  {name:<{width}}  {summary}")
