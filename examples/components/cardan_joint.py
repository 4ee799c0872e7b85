"""A Cardan joint, whose output runs ahead and falls behind twice in each turn."""

from halfshaft.authoring import Component, Flange, Number, Range, cos, sin


class CardanJoint(Component):
    """Joins two shafts at an angle. Each side needs some inertia."""

    type = "cardanJoint"
    flanges = (Flange("a", "Input"), Flange("b", "Output"))
    parameters = (Number("bend", 0.3, "The angle between the shafts", "rad", Range(0, 1)),)

    def equations(self, m):
        angle = m.state("angle", unit="rad")
        m.der(angle, m.mean_speed("a"))
        phase = m.midway(angle, m.speed("a"))
        ratio = m.let("ratio", cos(m["bend"]) / (1 - (sin(m["bend"]) * cos(phase)) ** 2))
        joint = m.moving_ratio("joint", m.speed("b") - ratio * m.speed("a"))
        m.output("angle", angle.after, "rad", "Of the input")
        m.output("torque", joint.torque, "N.m", "On the output")
