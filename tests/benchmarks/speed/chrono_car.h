// The same car from Project Chrono's shafts. The laws that Chrono lacks are restated from docs/equations.md.

#include "chrono/physics/ChShaftsClutch.h"
#include "chrono/physics/ChShaftsGear.h"
#include "chrono/physics/ChShaftsPlanetary.h"
#include "chrono/physics/ChSystemNSC.h"
#include "chrono/solver/ChIterativeSolverVI.h"

class ChronoCar {
  public:
    using Inputs = Controls;
    using Setting = int;  // the most iterations in a step

    static Inputs inputs_for(const Controls &controls) { return controls; }

    explicit ChronoCar(int iterations) {
        system.SetNumThreads(1, 1, 1);
        system.SetSolverType(chrono::ChSolver::Type::PSOR);
        auto solver = system.GetSolver()->AsIterative();
        solver->EnableWarmStart(true);
        solver->SetTolerance(1e-6);
        solver->SetMaxIterations(iterations);

        engine = shaft(engine_inertia);
        engine->SetPosDt(engine_idleRpm * RPM);
        Shaft input = shaft(gearbox_inputInertia), output = shaft(gearbox_outputInertia), housing = shaft(1);
        housing->SetFixed(true);
        clutch = join<chrono::ChShaftsClutch>(engine, input);
        auto gear = join<chrono::ChShaftsGear>(input, output);
        gear->SetTransmissionRatio(1 / (gearbox_gears[GEAR - 1] * gearbox_finalDrive));
        gear->AvoidPhaseDrift(false);
        for (int i = 0; i < N_WHEELS; i++) {
            wheels[i] = shaft(wheel_inertia[i]);
            brakes[i] = join<chrono::ChShaftsClutch>(wheels[i], housing);
        }
        Shaft front = shaft(CARRIER_INERTIA), rear = shaft(CARRIER_INERTIA);
        differentials[0] = differential(0, output, front, rear);
        differentials[1] = differential(1, front, wheels[0], wheels[1]);
        differentials[2] = differential(2, rear, wheels[2], wheels[3]);
    }

    void step(int, const Controls &controls, Readings &readings) {
        const double speed = engine->GetPosDt(), idle = engine_idleRpm * RPM;
        const double bite = within((speed - idle) / (clutch_clutchBiteRpm * RPM), 0, 1);
        const double stopping = clutch->GetShaft2()->GetPosDt() < idle ? 1 - controls.brake : 1;
        engine->SetAppliedLoad(engine_torque(speed / RPM, controls.throttle));
        limit(*clutch, clutch_maxTorque * bite * stopping);
        for (Differential &each : differentials) {
            const bool coasts = each.sensed * each.gears->GetSpeedShaft1() < 0;
            limit(*each.lock, each.preload + (coasts ? each.coast : each.drive) * fabs(each.sensed));
        }
        for (int i = 0; i < N_WHEELS; i++) {
            wheels[i]->SetAppliedLoad(controls.tire_torque[i]);
            wheels[i]->SetInertia(wheel_inertia[i] + STEP * controls.tire_damping[i]);
            limit(*brakes[i], wheel_brakeTorque[i] * controls.brake);
        }
        system.DoStepDynamics(STEP);
        for (Differential &each : differentials) each.sensed = (each.sensed - each.gears->GetReaction1()) / 2;
        for (int i = 0; i < N_WHEELS; i++) readings.wheel_speed[i] = wheels[i]->GetPosDt();
        readings.engine_rpm = engine->GetPosDt() / RPM;
    }

  private:
    using Shaft = std::shared_ptr<chrono::ChShaft>;
    using Clutch = std::shared_ptr<chrono::ChShaftsClutch>;

    struct Differential {
        std::shared_ptr<chrono::ChShaftsPlanetary> gears;
        Clutch lock;
        double preload, drive, coast, sensed;
    };

    static constexpr double RPM = M_PI / 30;
    static constexpr double CARRIER_INERTIA = 0.01;  // kg.m2; a ChShaft cannot do without, ours has none

    static double engine_torque(double rpm, double throttle) {
        double full = engine_curveTorque[0];
        for (size_t i = 1; i < std::size(engine_curveRpm); i++) {
            const double share = (rpm - engine_curveRpm[i - 1]) / (engine_curveRpm[i] - engine_curveRpm[i - 1]);
            full += within(share, 0, 1) * (engine_curveTorque[i] - engine_curveTorque[i - 1]);
        }
        const double revs = within((rpm - engine_idleRpm) / (engine_redlineRpm - engine_idleRpm), 0, 1);
        const double drag = engine_engineBrakingIdle + revs * (engine_engineBrakingRedline - engine_engineBrakingIdle);
        const double cut = within((rpm / engine_redlineRpm - 1) / 0.02, 0, 1);
        const double governor = engine_idleTorqueMax * within((1 - rpm / engine_idleRpm) / 0.1, 0, 1);
        return throttle * (full + drag) * (1 - cut) + governor - drag;
    }

    static void limit(chrono::ChShaftsClutch &friction, double capacity) {
        friction.SetTorqueLimit(capacity);
        friction.SetDisabled(capacity == 0);  // which makes Chrono a fifth faster
    }

    Shaft shaft(double inertia) {
        auto made = chrono_types::make_shared<chrono::ChShaft>();
        made->SetInertia(inertia);
        system.AddShaft(made);
        return made;
    }

    template <typename Link, typename... Shafts> std::shared_ptr<Link> join(Shafts... shafts) {
        auto made = chrono_types::make_shared<Link>();
        made->Initialize(shafts...);
        system.Add(made);
        return made;
    }

    Differential differential(int i, Shaft carrier, Shaft first, Shaft second) {
        auto gears = join<chrono::ChShaftsPlanetary>(carrier, first, second);
        gears->SetTransmissionRatios(1, -diff_diffTorqueSplit[i], diff_diffTorqueSplit[i] - 1);
        gears->AvoidPhaseDrift(false);
        auto coefficient = [](double bias) { return (bias - 1) / (2 * (bias + 1)); };
        return {gears, join<chrono::ChShaftsClutch>(first, second), diff_lsdPreload[i],
                coefficient(diff_biasDrive[i]), coefficient(diff_biasCoast[i]), 0};
    }

    chrono::ChSystemNSC system;
    Shaft engine, wheels[N_WHEELS];
    Clutch clutch, brakes[N_WHEELS];
    Differential differentials[3];
};
