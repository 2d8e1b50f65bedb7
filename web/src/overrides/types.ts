import {
  Calendar,
  CalendarClock,
  CircleSlash2,
  Clock,
  DecimalsArrowRight,
  Globe,
  Hash,
  type LucideIcon,
  Radical,
  ToggleLeft,
  Type,
} from "lucide-react";
import type { TypeName } from "../api/types";

interface TypeLook {
  label: string;
  icon: LucideIcon;
  numeric?: true;
  /** A format for this type, shown as an example where one can be given. */
  formatExample?: string;
  hasDate?: true;
}

export const TYPES: Record<TypeName, TypeLook> = {
  text: { label: "Text", icon: Type },
  integer: { label: "Whole number", icon: Hash, numeric: true },
  decimal: { label: "Decimal", icon: DecimalsArrowRight, numeric: true },
  float: { label: "Floating point", icon: Radical, numeric: true },
  boolean: { label: "True/false", icon: ToggleLeft },
  date: { label: "Date", icon: Calendar, formatExample: "%d/%m/%Y", hasDate: true },
  time: { label: "Time", icon: Clock, formatExample: "%H:%M" },
  datetime: { label: "Date and time", icon: CalendarClock, formatExample: "%d/%m/%Y %H:%M", hasDate: true },
  timestamp: { label: "Timestamp (UTC)", icon: Globe, formatExample: "%d/%m/%Y %H:%M %z", hasDate: true },
  empty: { label: "Empty", icon: CircleSlash2 },
};
