import click


@click.command("doctor")
def command() -> None:
    """Show versions and devices, and check that CPU and GPU agree.

    Example: gpustroke doctor
    """
    from gpustroke.selfcheck.doctor import doctor

    diagnosis = doctor()
    click.echo(diagnosis)
    if not diagnosis.ok:
        raise SystemExit(1)
