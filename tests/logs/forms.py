"""One trip, in the forms that loggers and other tools export: 30 s and 200 m, with a top speed of 10 m/s."""

import numpy as np

SECONDS = np.arange(61) / 2
SPEEDS = np.interp(SECONDS, [0, 10, 20, 30], [0, 10, 10, 0])


def rows(form, start=0):
    """`form` may name the seconds t, the clock's h, m and s, the row's number n, and the speed in four units."""
    lines = []
    for n, (t, mps) in enumerate(zip(SECONDS + start, SPEEDS, strict=True)):
        clock = {"h": int(t // 3600 % 24), "m": int(t // 60 % 60), "s": t % 60}
        speeds = {"mps": mps, "kmh": 3.6 * mps, "mph": mps / 0.44704, "knots": mps * 3600 / 1852}
        lines.append(form.format(t=t, n=n, lap=t % 12, **clock, **speeds) + "\n")
    return "".join(lines)


CLOCK = "{h:02}:{m:02}:{s:06.3f}"
MORNING = 8 * 3600 - 15
TORQUE_HEADER = "GPS Time, Device Time, Longitude, Latitude, G(x),Engine RPM(rpm),Speed (OBD)(km/h),Trip average speed(km/h)\n"
TORQUE_ROWS = rows("-,02-Apr.-2031 " + CLOCK + ",11.5,48.1,0.1,∞,{kmh},-", MORNING).splitlines(keepends=True)
FORMS = {
    "EPA": "MADE.TXT\tA schedule, made up\nTest Time, secs\tTarget Speed, mph\n" + rows("{t}\t{mph}"),
    "EPA, headed by units": "MADE.TXT\tA schedule\nseconds\tmph\t\n" + rows("{t}\t{mph}\t") + "\t\t\n",
    "FASTSim 1": "\ufeffcycSecs,cycMps,cycGrade,cycRoadType\n" + rows("{t},{mps},0,0"),
    "FASTSim 2": "time_s,mps,grade,road_type\n" + rows("{t},{mps},0,0"),
    "FASTSim 3": "time_seconds,speed_meters_per_second,grade,elev_meters\n" + rows("{t},{mps},0,121.9"),
    "VECTO": "# made up\n<t>,<v>,<grad>,<Padd>\n" + rows("{t},{kmh},0,1.5"),
    "VECTO, with units": "<t> [s] , <v> [km/h] , <grad> [%]\n" + rows("{t} , {kmh} , 0"),
    "Torque Pro": "".join([TORQUE_HEADER, *TORQUE_ROWS[:9], TORQUE_HEADER, *TORQUE_ROWS[9:]]),
    "Torque Pro, by GPS": "GPS Time,GPS Speed (Meters/second)\n"
    + rows("Wed Apr 02 " + CLOCK + " GMT+02:00 2031,{mps}", MORNING),
    "Car Scanner": '"SECONDS";"PID";"VALUE";"UNITS";\n'
    + rows('"{t}";"Vehicle speed";"{kmh}";"km/h";\n"{t}1";"Fuel system";"closed loop";"";', MORNING),
    "Car Scanner, wide": "time,Average speed (km/h),Vehicle speed (km/h),Coolant (℃),\n"
    + rows(CLOCK + ",,{kmh},,\n" + CLOCK + "1,7,,90,", 86_390),
    "OBD Fusion": "# StartTime = 04/02/2031 08:00:00.0000 AM\nTime (sec), Vehicle speed (MPH), Engine RPM (RPM)\n"
    + rows("{t},{mph},800"),
    "RaceChrono": "This file is created using RaceChrono.\nFormat,3\nCreated,02/04/2031,08:00\nNote,\n\n"
    "timestamp,lap_number,elapsed_time,speed,rpm\nunix time,,s,m/s,rpm\n,,,100: gps,200: obd\n"
    + rows("19000000{t:04.1f},,{t},{mps},800"),
    "RaceChrono 2": "Time (s),Lap #,Trap name,Speed (m/s) *OBD\n" + rows("{t},N/A,,{mps}", 1.9e9),
    "Harry's LapTimer": "Harry's GPS LapTimer\nINDEX,DATE,TIME,TIME_LAP,SPEED_KPH,SPEED_MPH,GPSFIX[NOFIX/2D/3D]\n"
    + rows("{n},02-APR-31," + CLOCK + ",{lap},{kmh:.1f},{mph:.1f},2", MORNING),
    "AiM": '"Format","AiM CSV File"\n"Date","Wednesday, April 2, 2031"\n"Time","8:00 AM"\n"Sample Rate","2"\n'
    '"Beacon Markers","12","24","30"\n"Segment Times","0:12.000","0:12.000","0:06.000"\n\n'
    + '"Time","GPS_Speed","RPM"\n' * 2 + '"sec","km/h","rpm"\n"","1","2"\n\n' + rows("{t},{kmh},800"),
    "MoTeC": '"Format","MoTeC CSV File",,,"Workbook",""\n"Log Time","08:00:00",,,"Start Time","0.000","s"\n'
    '"Sample Rate","2.000","Hz",,"End Time","30.000","s"\n\n\n"Time","Distance","Ground Speed","Lambda"\n'
    '"s","m","km/h","1"\n\n\n' + rows('"{t:.3f}","0","{kmh}","1"'),
    "HP Tuners": "HP Tuners CSV Log File\nVersion: 1.0\n\n[Log Information]\nCreation Time: 4/2/2031 8:00:00 AM\n\n"
    "[Channel Information]\n0,12,13\nOffset,Engine RPM (SAE),Vehicle Speed (SAE)\ns,rpm,mph\n\n[Channel Data]\n"
    + rows("{t:.3f},,{mph}"),
    "VBOX": "File created on 02/04/2031 @ 07:59:45\n\n[header]\nsatellites\ntime\nlatitude\nvelocity knots\n\n"
    "[comments]\nLog Rate (Hz) : 2.00\n\n[column names]\nsats time lat velocity \n\n[data]\n"
    + rows("008 {h:02}{m:02}{s:05.2f} +03119.09973 {knots:010.6f} ", MORNING),
    "CANape": "t[s];n_eng[1/min];t[s];v_veh[km/h]\n" + rows("{n};800;{t};{kmh}").replace(".", ","),
    "spaces": "time [s]  speed [km/h]\n\n" + rows("  {t}   {kmh}") + "\n",
}  # fmt: skip
