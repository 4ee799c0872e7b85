package Launch "The hatchback's drivetrain FMU on a chassis that is written in Modelica"
  model Tire "Linear in slip up to its grip, which falls from the peak to sliding friction"
    Modelica.Mechanics.Rotational.Interfaces.Flange_a hub;
    input Real speed(unit = "m/s") "Of the body";
    input Real load(unit = "N");
    output Real force(unit = "N") "On the body, positive forwards";
    output Real damping(unit = "N.m.s/rad") "Fall of the torque on the wheel per wheel speed gained";
    parameter Real radius(unit = "m") = 0.3;
    parameter Real stiffness = 22 "Force per slip ratio, over the load";
    parameter Real nominalLoad(unit = "N") = 3400, loadSensitivity = 0.1;
    parameter Real peakSlip = 0.12, slidingShare = 0.85, rollingResistance = 0.012;
    parameter Real lowSpeed(unit = "m/s") = 0.5 "The slip ratio and the rolling resistance fade below this";
  protected
    Real tread(unit = "m/s") = radius * der(hub.phi);
    Real reference(unit = "m/s") = max(abs(speed), lowSpeed);
    Real slip = (tread - speed) / reference;
    Real sliding = min(max((abs(slip) - peakSlip) / (1 - peakSlip), 0), 1);
    Real grip(unit = "N") = load * (1 - loadSensitivity * (load / nominalLoad - 1)) * (1 - (1 - slidingShare) * sliding);
  equation
    force = min(max(stiffness * load * slip, -grip), grip);
    damping = stiffness * load * radius ^ 2 / reference;
    hub.tau = radius * (force + rollingResistance * load * min(max(tread / lowSpeed, -1), 1));
  end Tire;

  model Car "Full throttle from rest, until past 100 km/h"
    parameter Real mass(unit = "kg") = 1150;
    parameter Real wheelbase(unit = "m") = 2.52, cgToFrontAxle(unit = "m") = 0.99, cgHeight(unit = "m") = 0.52;
    parameter Real dragArea(unit = "m2") = 0.32 * 2.1, airDensity(unit = "kg/m3") = 1.225;
    constant Real g(unit = "m/s2") = 9.80665;

    hatchback_drivetrain drivetrain(
      Throttle = 1,
      tireDamping_FL = tires[1].damping, tireDamping_FR = tires[2].damping,
      tireDamping_RL = tires[3].damping, tireDamping_RR = tires[4].damping);
    Tire tires[4](each speed = speed, load = {front, front, rear, rear} / 2);

    Real speed(unit = "m/s", start = 0, fixed = true);
    Real traction(unit = "N", start = 0, fixed = true) "It follows the tires' force as the body pitches";
    Real drag(unit = "N") = airDensity * dragArea / 2 * speed * abs(speed);
    Real rear(unit = "N") = (mass * g * cgToFrontAxle + traction * cgHeight) / wheelbase;
    Real front(unit = "N") = mass * g - rear;
  equation
    connect(drivetrain.flange_FL, tires[1].hub);
    connect(drivetrain.flange_FR, tires[2].hub);
    connect(drivetrain.flange_RL, tires[3].hub);
    connect(drivetrain.flange_RR, tires[4].hub);
    mass * der(speed) = sum(tires.force) - drag;
    0.01 * der(traction) = sum(tires.force) - traction;
    when speed > 101 / 3.6 then
      terminate("Past 100 km/h");
    end when;
  end Car;
end Launch;
