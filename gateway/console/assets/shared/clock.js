// Times as the clocks at a site show them, whatever the reader's own zone.

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const CLOCKS = new Map();

export class Clock {
  // A zone that this browser does not know gives UTC, which each time then says.
  static in(zone) {
    if (!CLOCKS.has(zone)) {
      try {
        CLOCKS.set(zone, new Clock(zone));
      } catch {
        CLOCKS.set(zone, new Clock("UTC"));
      }
    }
    return CLOCKS.get(zone);
  }

  constructor(zone) {
    const fields = Object.fromEntries(
      ["year", "month", "day", "hour", "minute", "second"].map((it) => [it, "numeric"]),
    );
    this.zone = zone;
    this.reader = new Intl.DateTimeFormat("en", { ...fields, hourCycle: "h23", timeZoneName: "short", timeZone: zone });
  }

  parts(time) {
    return Object.fromEntries(this.reader.formatToParts(time).map(({ type, value }) => [type, value]));
  }

  day(time) {
    const { day, month } = this.parts(time);
    return `${day} ${MONTHS[month - 1]}`;
  }

  month(time) {
    const { year, month } = this.parts(time);
    return `${MONTHS[month - 1]} ${year}`;
  }

  date(time) {
    return `${this.parts(time).day} ${this.month(time)}`;
  }

  time(time) {
    const { hour, minute, timeZoneName } = this.parts(time);
    return `${hour}:${minute} ${timeZoneName}`;
  }

  instant(time) {
    return `${this.date(time)}, ${this.time(time)}`;
  }

  // The instant at which clocks in UTC show what the site's show at `time`.
  wall(time) {
    const { year, month, day, hour, minute, second } = this.parts(time);
    return Date.UTC(year, month - 1, day, hour, minute, second);
  }

  // The reverse of `wall`. The second round mends the offset near a change of the clocks.
  fromWall(wall) {
    const guess = wall - (this.wall(wall) - wall);
    return guess - (this.wall(guess) - wall);
  }

  // As a field for a date and time holds it.
  field(time) {
    return new Date(this.wall(time)).toISOString().slice(0, 16);
  }

  // Reads a field for a date, or for a date and time.
  parse(text) {
    return this.fromWall(Date.parse(text.includes("T") ? `${text}Z` : text));
  }
}

export const UTC = Clock.in("UTC");
