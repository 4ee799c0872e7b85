from tests.inspection.models import described
from tests.support.builds import ROOT

ELASTIC = ROOT / "examples" / "elastic_electric.toml"
J1, J2, J3, STIFFNESS, DAMPING = 0.3, 1.7, 0.5, 900, 1.5


def rig():
    """Two masses on a spring, with a third behind a clutch."""
    components = {
        "drive": ("torqueSource", {}),
        "J1": ("inertia", {"inertia": J1, "initialSpeed": 0}),
        "shaft": ("springDamper", {"stiffness": STIFFNESS, "damping": DAMPING}),
        "J2": ("inertia", {"inertia": J2}),
        "clutch": ("plainClutch", {"maxTorque": 50}),
        "J3": ("inertia", {"inertia": J3, "initialSpeed": 0}),
    }
    return described(
        "rig", components, "drive.shaft J1.a, J1.b shaft.a, shaft.b J2.a, J2.b clutch.a, clutch.b J3.a"
    )
